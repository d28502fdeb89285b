#pragma once

#include <filesystem>
#include <list>
#include <set>

#include "client/cycles.h"
#include "workers/workings.h"

namespace crosscheck::workers {

/// The matrices and factors that a worker's services share. Factors come from memory, then from the worker's folder,
/// then from the node, and are on disk before any service sees them. Each is checked against the chain's roots on the
/// way in, so a damaged file or a confused node costs time, never a bond.
class Workbench {
 public:
  Workbench(client::NodeApi& node, std::filesystem::path folder) : node_(&node), folder_(std::move(folder)) {}

  client::NodeApi& node() const { return *node_; }

  Result<std::shared_ptr<const scoring::Matrix>> matrix(const v1::Cycle& cycle);

  /// The true trees over a solution's factors, whatever error it claims. Null while some of them cannot be had.
  Result<std::shared_ptr<const Workings>> workings(const v1::Cycle& cycle, const v1::Solution& solution);
  /// The rows of U or V that the last call of workings() did without, by chunk.
  std::vector<LeafRange> missing_rows(const v1::Cycle& cycle, const v1::Solution& solution, v1::Tree tree) const;

  /// Returns once the factors and the solution are on disk. The first solution of a cycle stays, since another process
  /// with this key and folder may have sealed it.
  Verdict keep_own_solution(const v1::Cycle& cycle, std::shared_ptr<const Workings> workings);
  std::optional<v1::Solution> own_solution(uint64_t cycle) const;
  void drop_own_solution(uint64_t cycle) const;

  /// Hands the node every chunk of a bid under examination.
  Verdict publish(const Workings& workings);

  /// Drops all that belongs to cycles before `voting_cycle` other than these.
  void keep_only(const std::set<uint64_t>& cycles, uint64_t voting_cycle);

 private:
  /// A cycle, and a name for one of its bids' matrices or for a pair of them.
  using Key = std::pair<uint64_t, std::string>;

  std::filesystem::path path_of(const Key& key) const { return folder_ / std::to_string(key.first) / key.second; }
  std::shared_ptr<const Workings> load(const v1::Cycle& cycle, const v1::Solution& solution,
                                       const std::shared_ptr<const scoring::Matrix>& matrix) const;
  Result<std::optional<scoring::Factors>> download(const v1::Cycle& cycle, const v1::Solution& solution);
  Verdict store(const Key& key, const scoring::Factors& factors) const;
  void remember(const Key& key, std::shared_ptr<const Workings> workings);

  client::NodeApi* node_;
  std::filesystem::path folder_;
  std::map<uint64_t, std::shared_ptr<const scoring::Matrix>> matrices_;
  /// Most recently used first.
  std::list<std::pair<Key, std::shared_ptr<const Workings>>> recent_;
  std::map<Key, std::array<client::FactorDownload, 2>> downloads_;
  uint64_t tidied_before_ = 0;
};

}  // namespace crosscheck::workers
