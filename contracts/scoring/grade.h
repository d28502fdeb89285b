#pragma once

#include "contracts/scoring/matrix.h"
#include "core/sum_tree.h"

namespace crosscheck::scoring {

/// What a grade needs to know of a voter's own votes.
struct RowSummary {
  Amount stake;
  uint32_t votes = 0;
  int32_t vote_sum = 0;
  uint32_t vote_square_sum = 0;

  static RowSummary of(Amount stake, std::span<const Cell> votes);
};

/// Both in millionths.
struct Marks {
  uint32_t grade = 0;
  uint64_t consistency = 0;
};

/// From the sums of the voter's error subtree. Sums that no predictions could give earn nothing.
/// `full_consistency` matters under paper scoring only.
Marks mark(v1::Scoring rule, uint64_t full_consistency, const RowSummary& row, const Sums& sums);

Amount reward(const v1::Parameters& parameters, Amount stake, uint32_t grade, Amount total_stake);

}  // namespace crosscheck::scoring
