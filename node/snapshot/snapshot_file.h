#pragma once

#include <fstream>
#include <map>

#include "core/ids.h"
#include "node/runtime/disk_file.h"

namespace crosscheck::node {

/// A line that names the format, then numbered pieces in any order, each with its SHA-256. Only a finished snapshot has
/// the name `HEIGHT.snapshot`. For one thread at a time. A failed write throws.
class SnapshotFile {
 public:
  static constexpr std::string_view unfinished_extension = ".unfinished";

  /// Replaces what is there.
  static std::unique_ptr<SnapshotFile> create(const std::filesystem::path& path);
  /// It holds the pieces before the first that is cut short.
  static Result<std::unique_ptr<SnapshotFile>> open(const std::filesystem::path& path);

  static std::filesystem::path finished_path(const std::filesystem::path& folder, Height height);
  /// Ascending.
  static std::vector<Height> finished_heights(const std::filesystem::path& folder);

  Result<Bytes> read(uint32_t number);
  /// For a piece that was appended or read a moment ago, so that a failure is the disk's, and throws.
  Bytes read_own(uint32_t number);
  /// It takes the place of any earlier piece of that number.
  void append(uint32_t number, ByteView piece);
  /// Syncs it, and moves it to its finished_path().
  void finish(const std::filesystem::path& finished);

  uint64_t size_bytes() const { return end_; }

 private:
  explicit SnapshotFile(const std::filesystem::path& path) : path_(path), writer_(path) {}

  bool read_at(uint64_t offset, std::span<char> bytes);

  std::filesystem::path path_;
  DiskFile writer_;
  std::ifstream reader_;
  /// By number: where each piece's head lies.
  std::map<uint32_t, uint64_t> offsets_;
  uint64_t end_ = 0;
  uint64_t synced_end_ = 0;
  bool has_torn_end_ = false;
};

}  // namespace crosscheck::node
