#pragma once

#include "contracts/call.h"

/// Opening a dispute, its moves, and its clock.
namespace crosscheck::contracts {

Verdict apply(const v1::Challenge& challenge, Call& call);
Verdict apply(const v1::Sample& sample, Call& call);
Verdict apply(const v1::OpenNode& open, Call& call);
Verdict apply(const v1::PickNode& pick, Call& call);
Verdict apply(const v1::ShowLeaf& show, Call& call);

/// The deadline of this turn has come.
void run(const v1::Turn& turn, Context& context);

}  // namespace crosscheck::contracts
