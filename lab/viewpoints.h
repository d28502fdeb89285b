#pragma once

#include "lab/vote_table.h"

namespace crosscheck::lab {

inline constexpr uint64_t max_generated_votes = 200'000'000;

struct ViewpointsRequest {
  uint64_t voters = 60;
  uint64_t relations = 120;
  uint64_t votes = 3000;
  uint64_t seed = 1;
};

/// Makes up a crowd with exactly these counts, in which every voter and relation has a vote. Six voters in ten are of
/// kind "honest" and viewpoint "majority", three are "honest" and "minority", and one is "random". The two viewpoints
/// agree on some relations and oppose each other on the rest. Activity, popularity and stakes are uneven.
Result<VoteTable> generate_viewpoints(const ViewpointsRequest& request);

}  // namespace crosscheck::lab
