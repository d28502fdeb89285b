#pragma once

#include "contracts/scoring/grade.h"
#include "solver/algorithm.h"
#include "solver/poll.h"
#include "solver/verdicts.h"
#include "solver/viewpoint_map.h"

namespace crosscheck::solver {

struct AssessedVoter {
  /// Whether it has a row in the matrix. If not, its marks are 0 and it has no place on the map.
  bool in_matrix = false;
  scoring::Marks marks;
  /// What each of its votes counts for.
  float weight = 0;
  uint8_t viewpoint = no_viewpoint;
  MapPoint place;
};

struct AssessedRelation {
  Tally tally;
  Lean lean;
  Finding finding;
};

struct Assessment {
  /// In the poll's order.
  std::vector<AssessedVoter> voters;
  std::vector<AssessedRelation> relations;
  /// The largest first. There are none without a usable model.
  std::vector<Viewpoint> viewpoints;
};

/// What a vote counts for, by its voter's stake and grade in millionths. With neither it is small, but never 0.
float vote_weight(Amount stake, uint32_t grade);

/// From votes and stakes to grades, viewpoints and verdicts, by held-out scoring and the default algorithm. Any poll
/// will do, an empty one too. `options.threads` bounds all of the work.
Result<Assessment> assess(const Poll& poll, const Options& options = {});

/// The same from a solution that is already to hand, with the marks of each of its rows.
Assessment assess(const Poll& poll, const PollMatrix& matrix, const scoring::Factors& factors,
                  std::span<const scoring::Marks> marks);

}  // namespace crosscheck::solver
