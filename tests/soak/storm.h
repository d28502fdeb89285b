#pragma once

#include "core/hash.h"

namespace crosscheck::soak {

/// What happened in one run.
struct StormReport {
  size_t producers = 0;
  uint64_t blocks = 0;
  /// Blocks that were decided after round 0.
  uint64_t late_blocks = 0;
  /// Blocks after which the set of producers, or a power in it, changed.
  uint64_t producer_changes = 0;
  uint64_t crashes = 0;
  /// Statements by which a key with two members contradicted itself.
  uint64_t equivocations = 0;
  Hash history;
};

/// Makes up a network of 4 to 31 producers from the seed, puts it through every kind of fault, heals it and demands
/// progress. Throws at the first thing that goes wrong.
StormReport run_storm(uint64_t seed);

}  // namespace crosscheck::soak
