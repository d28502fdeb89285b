#pragma once

#include "node/repair/repair.h"
#include "node/runtime/work_folder.h"
#include "node/store/store.h"

namespace crosscheck::node {

/// A home's store, locked and open for reading however damaged its records are.
struct StoppedStore {
  v1::Genesis genesis;
  size_t cache_bytes = 0;
  std::unique_ptr<Database> database;
  std::filesystem::path snapshots_folder;

  static Result<StoppedStore> open(const Home& home);

  /// Nothing if that record is damaged.
  std::optional<Height> recorded_height() const;
  /// As Store::first_height(); 1 if that record is damaged.
  Height first_height() const;
  /// Nothing if it is absent or cannot be read.
  std::optional<Bytes> readable(Table table, ByteView key) const;
};

Verdict check_no_store(const Home& home);

struct Replay {
  /// It holds every block that passed, and has not been synced.
  std::unique_ptr<Store> store;
  std::optional<BadHeight> bad_block;
  std::optional<Height> first_wrong_result;
  /// The height of the snapshot that it started from, or 0.
  Height base;
  /// Older snapshots that should have served, and are damaged.
  std::vector<Finding> bad_snapshots;
};

/// Runs the stored blocks, with the checks that a peer's would meet, into a new store in `folder`. It starts from
/// genesis or, if the first blocks are gone, from the oldest sound snapshot that the rest follow.
Result<Replay> replay_blocks(const StoppedStore& source, const WorkFolder& folder, std::optional<Height> last,
                             const RepairProgress& progress);

/// Reads every document and factor chunk. The sound ones go to `keeper`, if there is one, and the rest to `damage`.
void salvage_blobs(const StoppedStore& source, BlobStore* keeper, Findings& damage, const RepairProgress& progress);

}  // namespace crosscheck::node
