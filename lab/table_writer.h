#pragma once

#include <string>

#include "lab/output_file.h"

namespace crosscheck::lab {

/// Writes comma-separated UTF-8, a cell at a time.
class TableWriter {
 public:
  explicit TableWriter(std::filesystem::path path) : file_(std::move(path)) {}

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
  TableWriter& text(std::string_view cell);
  TableWriter& integer(int64_t cell);
  /// In the fewest digits that read back as the same number.
  TableWriter& number(double cell);
  void end_row();
  /// Nothing is kept without this call.
  Verdict finish();

 private:
  void start_cell();

  OutputFile file_;
  std::string pending_;
  bool row_started_ = false;
};

}  // namespace crosscheck::lab
