#pragma once

#include <filesystem>

#include "consensus/durable_file.h"

namespace crosscheck::node {

/// A DurableFile on the file system. Faults throw std::system_error, which names the file.
class DiskFile final : public consensus::DurableFile {
 public:
  explicit DiskFile(std::filesystem::path path) : path_(std::move(path)) {}
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile() override;

  std::string name() const override { return path_.string(); }
  std::optional<Bytes> read() const override;
  void write(uint64_t offset, ByteView bytes) override;
  void truncate(uint64_t size_bytes) override;
  void sync() override;

 private:
  /// Opens it for writing on first use, and makes its name durable.
  int descriptor();
  void require(bool succeeded, std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Makes the names in a folder durable. A failure throws std::system_error.
void sync_folder(const std::filesystem::path& folder);

}  // namespace crosscheck::node
