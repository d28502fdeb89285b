#pragma once

#include <filesystem>
#include <fstream>

#include "tests/support/scratch_folder.h"

namespace crosscheck::testing {

/// A temporary file, which lasts as long as this does.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view content = "") { std::ofstream(path_, std::ios::binary) << content; }

  const std::filesystem::path& path() const { return path_; }
  std::string content() const {
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  ScratchFolder folder_;
  std::filesystem::path path_ = folder_ / "scratch.csv";
};

}  // namespace crosscheck::testing
