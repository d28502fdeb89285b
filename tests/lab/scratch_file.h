#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "core/bytes.h"

namespace crosscheck::testing {

/// A temporary file, which lasts as long as this does.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view content = "") { std::ofstream(path_, std::ios::binary) << content; }
  ~ScratchFile() { std::filesystem::remove(path_); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string content() const {
    std::ifstream file(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::filesystem::path path_ = ::testing::TempDir() + "crosscheck-" + to_hex(random_bytes(8)) + ".csv";
};

}  // namespace crosscheck::testing
