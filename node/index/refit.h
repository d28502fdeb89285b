#pragma once

#include <stop_token>

#include "node/index/graph.h"
#include "node/store/store.h"

namespace crosscheck::node::index {

/// A copy of the graph's votes, so that a fit holds no lock however long it takes.
struct VoteCopy {
  Height height;
  /// The graph's relations from this one on are copied, and are numbered from 0 here.
  uint32_t first_relation = 0;
  uint32_t relations = 0;
  std::vector<Address> voters;
  /// Voter i has the votes from starts[i] up to starts[i + 1], newest first.
  std::vector<size_t> starts{0};
  std::vector<ListedVote> votes;
};

/// Takes the newest relations that hold at most `max_votes` together, and at most a quarter as many relations.
VoteCopy copy_votes(const Graph& graph, Height height, uint32_t max_votes);

/// On the calling thread alone, with the stakes that are locked in the store's latest state.
Result<ProvisionalModel> fit_model(const VoteCopy& copy, const Store& store, const std::stop_token& stop);

}  // namespace crosscheck::node::index
