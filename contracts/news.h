#pragma once

#include "contracts/call.h"

/// Items, the relations between them, and ballots.
namespace crosscheck::contracts {

Verdict apply(const v1::PostItem& post, Call& call);
Verdict apply(const v1::Ballot& ballot, Call& call);

/// How many standing votes oppose, are neutral on, and support a relation: indexed by value + 1.
using Tally = std::array<uint32_t, 3>;

/// All zeros for two items that nobody has related yet.
Result<Tally> read_tally(const StateReader& state, const ItemId& one, const ItemId& other);

}  // namespace crosscheck::contracts
