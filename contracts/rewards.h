#pragma once

#include "contracts/call.h"

/// Paying the rows of a settled cycle.
namespace crosscheck::contracts {

/// Also settles an unproven claim on the row: if that overstated the grade, the sender wins half of its bond.
Verdict apply(const v1::Claim& claim, Call& call);
Verdict apply(const v1::ClaimUnproven& claim, Call& call);
void run(const v1::Task::Maturity& maturity, Context& context);

}  // namespace crosscheck::contracts
