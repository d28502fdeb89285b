#pragma once

#include "contracts/call.h"

/// The rounds in which bids are examined, from the end of the open stage to the end of the cycle. Each function
/// closes one stage and starts the next; the caller saves the cycle.
namespace crosscheck::contracts {

/// Examines the next best bids. With none left it reopens bidding, or ends the cycle unpaid.
void begin_round(Context& context, v1::Cycle& cycle, const Hash& beacon);
void close_attest_stage(Context& context, v1::Cycle& cycle);
void close_salt_stage(Context& context, v1::Cycle& cycle);
/// Every dispute has ended. Settles the cycle, draws a second committee, or goes on to the next round.
void close_challenge_stage(Context& context, v1::Cycle& cycle, const Hash& beacon);

void end_unpaid(Context& context, v1::Cycle& cycle, std::string_view because);

}  // namespace crosscheck::contracts
