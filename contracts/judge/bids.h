#pragma once

#include "contracts/judge/payments.h"

namespace crosscheck::contracts {

Verdict apply(const v1::SealBid& seal, Call& call);
Verdict apply(const v1::OpenBid& open, Call& call);

inline Party solver_of(const v1::Bid& bid) { return {Address::of(bid.solver()), v1::ROLE_SOLVER}; }

/// Ends a bid that is at no fault, and frees its bond.
void release_bid(Context& context, const v1::Cycle& cycle, v1::Bid& bid, v1::BidStatus status);

/// One block's share of freeing or fining the bids that an ended cycle never examined. True when all are done.
bool release_some_bids(Context& context, v1::Cycle& cycle);

/// The bid's key in tables::made.
Hash bid_mark(const v1::Bid& bid);

}  // namespace crosscheck::contracts
