#pragma once

#include "contracts/tables.h"

namespace crosscheck::contracts {

/// The account's record in a cycle. It is made and listed if need be, so that clearing the cycle will find it; this
/// rewrites the cycle's record.
v1::Participant enlist(StateDraft& state, uint64_t cycle, const Address& account);

}  // namespace crosscheck::contracts
