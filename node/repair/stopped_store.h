#pragma once

#include "node/repair/repair.h"
#include "node/store/store.h"

namespace crosscheck::node {

/// A home's store, locked and open for reading however damaged its records are.
struct StoppedStore {
  v1::Genesis genesis;
  size_t cache_bytes = 0;
  std::unique_ptr<Database> database;

  static Result<StoppedStore> open(const Home& home);

  /// Nothing if that record is damaged.
  std::optional<Height> recorded_height() const;
  /// Nothing if it is absent or cannot be read.
  std::optional<Bytes> readable(Table table, ByteView key) const;
};

/// A folder for a store that is being rebuilt. It starts absent, and what is there goes when this does.
class WorkFolder {
 public:
  explicit WorkFolder(std::filesystem::path path);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Replay {
  /// It holds every block that passed, and has not been synced.
  std::unique_ptr<Store> store;
  std::optional<BadHeight> bad_block;
  std::optional<Height> first_wrong_result;
};

/// Runs the stored blocks from genesis, with the checks that a peer's would meet, into a new store in `folder`.
Result<Replay> replay_blocks(const StoppedStore& source, const WorkFolder& folder, std::optional<Height> last,
                             const RepairProgress& progress);

/// Reads every document and factor chunk. The sound ones go to `keeper`, if there is one, and the rest to `damage`.
void salvage_blobs(const StoppedStore& source, BlobStore* keeper, Findings& damage, const RepairProgress& progress);

}  // namespace crosscheck::node
