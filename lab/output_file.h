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

/// Tells a file that an earlier run wrote from anybody else's. False if it cannot be read.
bool opens_with(const std::filesystem::path& file, std::string_view opening);
/// Refuses a file that exists, unless it is from an earlier run.
Verdict check_replaceable(const std::filesystem::path& file, bool is_from_an_earlier_run);

}  // namespace crosscheck::lab
