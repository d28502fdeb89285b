#pragma once

#include <optional>
#include <span>
#include <vector>

#include "contracts/scoring/matrix.h"

namespace crosscheck::solver {

struct Vote {
  uint32_t voter = 0;
  uint32_t relation = 0;
  /// 1, 0 or -1.
  int8_t value = 0;
  std::optional<uint8_t> fold;

  friend bool operator==(const Vote&, const Vote&) = default;
};

/// Everybody's standing votes, however few each has cast.
struct Poll {
  /// One for each voter, up to 5 tokens. It may be 0.
  std::vector<Amount> stakes;
  /// Some may have no votes.
  uint32_t relations = 0;
  /// Sorted by voter, with at most one for each voter and relation.
  std::span<const Vote> votes;
};

struct PollMatrix {
  /// Its columns are the poll's relations.
  scoring::Matrix matrix;
  /// The poll's voter for each row.
  std::vector<uint32_t> voters;
};

/// Stands in for the beacon, off the chain.
inline Hash fold_seed_of(uint64_t seed) { return Hasher().add_integer(seed).finish(); }

/// The matrix that the chain would fix for these votes: the voters with a stake and enough votes, up to a row's limit.
/// A vote that names its fold keeps it; the seed deals the others.
PollMatrix to_matrix(const Poll& poll, v1::Scoring rule, const Hash& fold_seed);

}  // namespace crosscheck::solver
