#pragma once

#include "node/config.h"
#include "node/snapshot/fetch.h"

namespace crosscheck::node {

struct JoinProgress {
  enum class Stage : uint8_t { finding, fetching, restoring };

  Stage stage = Stage::finding;
  /// These are 0 until a snapshot is found.
  Height height;
  uint32_t pieces_done = 0;
  uint32_t pieces = 0;
};

struct Joined {
  Height height;
  Hash state_root;
  uint64_t snapshot_bytes = 0;
};

/// Gives a home that has no store one from its peers' snapshot. The store appears whole or not at all, and a later call
/// goes on with the pieces that an earlier one fetched. `progress` is called often, and may throw to stop the work.
Result<Joined> join_from_snapshot(const Home& home, const TrustedHeader& trusted,
                                  const std::function<void(const JoinProgress&)>& progress);

}  // namespace crosscheck::node
