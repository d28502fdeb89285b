#pragma once

#include "consensus/durable_file.h"
#include "consensus/statement.h"

namespace crosscheck::consensus {

/// What a producer saw at one height.
struct Sightings {
  std::vector<Signed> statements;
  /// Encoded blocks.
  std::vector<Bytes> blocks;
};

/// Keeps the statements and blocks that a producer is about to act on. Should every node crash at once, they still
/// hold the blocks that they locked on, and the prevotes that justify them. It holds one height at a time.
class WriteAheadLog {
 public:
  /// `file` outlives the log.
  explicit WriteAheadLog(DurableFile& file) : file_(&file) {}

  /// Call it once, first. A torn last record is dropped: nothing was signed on the strength of it. Damage further in
  /// is an error that names the repair.
  Result<Sightings> recover(Height height);
  /// On the disk when this returns. The first record of a height replaces all before it.
  void append(Height height, Sightings sightings);

 private:
  DurableFile* file_;
  std::optional<Height> height_;
  uint64_t size_bytes_ = 0;
};

}  // namespace crosscheck::consensus
