#pragma once

#include "node/snapshot/snapshot_file.h"
#include "node/store/store.h"

/// From a store to a snapshot, and back. Disk faults throw.
namespace crosscheck::node {

/// Told often how far the work has come. It may throw, which gives the work up.
using PieceProgress = std::function<void(uint32_t done, uint32_t total)>;

/// Writes the snapshot of `state` into `folder`, whole or not at all. `next` is the block after it. It holds a 256th of
/// the state in memory at a time. Code::not_found means that the store lacks a block of the window.
Verdict make_snapshot(const Store& store, const Snapshot& state, const Block& next, const std::filesystem::path& folder,
                      const std::function<void()>& check_in);

/// Builds a store in the new `folder`, checking each piece against the manifest. The store is on disk when this
/// returns.
Verdict restore_store(SnapshotFile& file, const v1::Genesis& genesis, const std::filesystem::path& folder,
                      size_t cache_bytes, const PieceProgress& progress);

}  // namespace crosscheck::node
