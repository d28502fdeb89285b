#pragma once

#include "credibility/place.h"

namespace crosscheck::credibility {

/// No host can see that the results have settled, so an epoch has a fixed number of iterations.
inline constexpr uint32_t tree_iterations = 4;
/// The items' trees give the plain average. Then each iteration takes the network's tree and the items' trees.
inline constexpr uint32_t passes = 1 + 2 * tree_iterations;

inline bool is_network_pass(uint32_t pass) { return pass % 2 == 1; }

/// An epoch in steps, which all hosts count alike. It has slots for the roll call, for handing lists to their holders,
/// and in each pass one for each depth, the deepest first, and two for the outcome to come down.
struct Schedule {
  /// What is not answered is sent again after this many steps.
  static constexpr uint32_t retry_steps = 2;

  uint32_t slot_steps = 0;

  uint32_t roll_call_steps() const { return 2 * slot_steps; }
  uint32_t first_pass_step() const { return roll_call_steps() + slot_steps; }
  uint32_t rising_steps() const { return (max_depth + 1) * slot_steps; }
  uint32_t pass_steps() const { return rising_steps() + 2 * slot_steps; }
  uint32_t epoch_steps() const { return first_pass_step() + passes * pass_steps(); }
};

}  // namespace crosscheck::credibility
