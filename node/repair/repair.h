#pragma once

#include <functional>

#include "core/ids.h"
#include "node/config.h"
#include "node/repair/findings.h"

/// Checking and mending the store of a stopped node. Each holds the store's lock, and may throw on a disk fault.
namespace crosscheck::node {

/// Told often what is being done. It may throw, which gives the work up and leaves the store as it was.
using RepairProgress = std::function<void(std::string_view activity)>;

struct BadHeight {
  Height height;
  std::string cause;
};

struct Verification {
  /// The last block that passed every check, and the state root that running it gave.
  Height height;
  Hash state_root;
  /// The block after that, if the store should have one. The state is then not compared.
  std::optional<BadHeight> bad_block;
  /// The first sound block for which the store records another result than the replay gave.
  std::optional<Height> first_wrong_result;
  Findings damage;
  /// The height of the snapshot that the replay started from, or 0. Blocks up to there are not checked.
  Height base;

  bool sound() const { return !bad_block && damage.count == 0; }
};

/// Replays the chain into a folder that it makes in `scratch` and then removes.
Result<Verification> verify_store(const Home& home, const std::filesystem::path& scratch,
                                  const RepairProgress& progress);

struct StoreDifferences {
  Height height;
  Findings keys;
  /// The first block that both hold. Earlier history is not compared.
  Height first;
};

/// Leaves out what sound nodes may hold differently: certificates, the tree's pages, documents and factors.
Result<StoreDifferences> diff_stores(const Home& first, const Home& second, const RepairProgress& progress);

struct Rollback {
  Height height;
  Hash state_root;
  /// Why it went no further, if the store should have had more.
  std::optional<BadHeight> bad_block;
  /// Documents and factors that could not be kept.
  Findings lost;
  /// Where the old store now is.
  std::filesystem::path replaced;
  /// The height of the snapshot that it was rebuilt from, or 0.
  Height base;
};

/// Replaces the store with one rebuilt from its blocks up to `target`, or else up to the last that verifies.
Result<Rollback> roll_back_store(const Home& home, std::optional<Height> target, const RepairProgress& progress);

}  // namespace crosscheck::node
