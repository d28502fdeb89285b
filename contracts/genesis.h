#pragma once

#include "contracts/state.h"
#include "crosscheck/v1/genesis.pb.h"

namespace crosscheck::contracts {

/// Checks each parameter's range, and the parameters against each other.
Verdict check_parameters(const v1::Parameters& parameters);

/// The state at height 0, with cycle 1 open for voting, or what is wrong with the genesis.
Result<Changes> genesis_state(const v1::Genesis& genesis);

}  // namespace crosscheck::contracts
