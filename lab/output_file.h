#pragma once

#include <filesystem>
#include <string_view>

#include "core/error.h"

namespace crosscheck::lab {

/// A file written piece by piece. It takes its name only once it is whole, so a failure spares any file of that name.
/// A link, pipe or device is written in place.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Reports the first fault since the file was opened.
  Verdict finish();

 private:
  void check(bool succeeded);

  std::filesystem::path path_;
  /// Empty when writing in place.
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
  Verdict verdict_;
};

}  // namespace crosscheck::lab
