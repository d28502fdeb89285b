#pragma once

#include "node/store/store.h"

namespace crosscheck::node {

/// The state at an epoch's start, as far as scores read it: the chain, its progress, producers' keys and deposits.
class EpochState final : public contracts::StateReader {
 public:
  explicit EpochState(std::shared_ptr<const Snapshot> state) : snapshot_(std::move(state)) {}

  std::optional<Bytes> get(ByteView key) const override { return snapshot_ ? snapshot_->get(key) : copy_.get(key); }
  /// Copies those records, which takes a pass over the accounts. A snapshot keeps purged documents on the disk.
  void release_snapshot();

 private:
  std::shared_ptr<const Snapshot> snapshot_;
  contracts::MemoryState copy_;
};

}  // namespace crosscheck::node
