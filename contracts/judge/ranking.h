#pragma once

#include "contracts/tables.h"

/// The opened bids that wait to be examined, as a binary heap in the state: lowest RSBE first, then the earlier bid.
/// The caller saves the cycle, which holds the heap's size.
namespace crosscheck::contracts {

void rank_bid(StateDraft& state, v1::Cycle& cycle, const v1::Bid& bid);
/// Removes the best, and returns its number. There must be one.
uint32_t take_best_bid(StateDraft& state, v1::Cycle& cycle);

}  // namespace crosscheck::contracts
