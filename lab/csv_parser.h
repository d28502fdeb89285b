#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"

struct csv_parser;

namespace crosscheck::lab {

/// Splits text into records of cells with libcsv, strictly, and counts lines.
class CsvParser {
 public:
  using RecordHandler = std::function<Verdict(std::span<const std::string> cells)>;

  CsvParser(char separator, size_t first_line, RecordHandler handle);
  ~CsvParser();
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;

  /// The text may be cut anywhere. After an error, the parser's or the handler's, nothing more is handled.
  Verdict feed(std::string_view text);
  Verdict finish();

  /// Where the record that is being handled, or that failed, starts.
  size_t line() const { return line_; }

 private:
  static void on_cell(void* text, size_t size, void* parser);
  static void on_record_end(int terminator, void* parser);

  std::unique_ptr<csv_parser> state_;
  RecordHandler handle_;
  /// Only the first cell_count_ are this record's. The rest keep their memory for the next.
  std::vector<std::string> cells_;
  size_t cell_count_ = 0;
  size_t line_;
  size_t bytes_since_record_ = 0;
  bool after_carriage_return_ = false;
  Verdict verdict_;
};

}  // namespace crosscheck::lab
