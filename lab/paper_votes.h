#pragma once

#include "lab/paper_graph.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {

struct PaperRequest {
  /// The variance of the noise in honest votes.
  double noise = 0;
  /// Each voter's chance of being an adversary.
  double adversaries = 0.1;
  Amount adversary_stake = default_stake;
  /// The paper's scaling rounds nearly every noiseless vote to 0. This makes the three values equally common instead.
  bool balanced = false;
  uint64_t seed = 1;
};

/// Section 4.3 of the News Graph paper: a vote for each edge of the graph. Voters are of kind "honest", with 5 tokens,
/// or "random". Requests that differ only in noise or adversaries give the same voters the same relations.
Result<VoteTable> generate_paper_votes(const PaperGraph& graph, const PaperRequest& request);

}  // namespace crosscheck::lab
