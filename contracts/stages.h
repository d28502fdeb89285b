#pragma once

#include "crosscheck/v1/state.pb.h"

namespace crosscheck::contracts {

inline bool has_ended(const v1::Cycle& cycle) {
  return cycle.stage() == v1::STAGE_SETTLED || cycle.stage() == v1::STAGE_UNPAID;
}

inline bool owes_rewards(const v1::Cycle& cycle) {
  return cycle.stage() == v1::STAGE_SETTLED && cycle.claimed_rows() < cycle.rows();
}

/// From the first attest stage of a round to the end of its last challenge stage.
inline bool is_examining(const v1::Cycle& cycle) {
  return cycle.stage() >= v1::STAGE_ATTEST && cycle.stage() <= v1::STAGE_CHALLENGE;
}

}  // namespace crosscheck::contracts
