#pragma once

#include "contracts/call.h"

namespace crosscheck::contracts {

Verdict apply(const v1::CommitStake& commit, Call& call);
/// Locks the stake and, if the voter's row has enough votes, gives it its place in the matrix.
Verdict apply(const v1::RevealStake& reveal, Call& call);

}  // namespace crosscheck::contracts
