#include "contracts/judge/bids.h"

#include "contracts/bonds.h"
#include "contracts/commitments.h"
#include "contracts/judge/ranking.h"
#include "contracts/judge/traversal.h"

namespace crosscheck::contracts {

Hash bid_mark(const v1::Bid& bid) {
  static const Hasher tag = Hasher::tagged("crosscheck/bid");
  return Hasher(tag).add_integer(bid.bidding()).add(bid.solver()).add(bid.seal()).finish();
}

Verdict apply(const v1::SealBid& seal, Call& call) {
  auto cycle = cycle_in_stage(call, seal.cycle(), v1::STAGE_BID);
  CROSSCHECK_TRY(cycle);
  if (seal.bidding() != cycle->bidding()) {
    return reject(Code::wrong_stage, "bidding {} is open, not {}", cycle->bidding(), seal.bidding());
  }
  v1::Bid bid;
  bid.set_number(cycle->bids());
  bid.set_solver(call.sender.str());
  bid.set_bidding(seal.bidding());
  bid.set_seal(seal.seal());
  if (tables::made.find(call.state, seal.cycle(), bid_mark(bid))) {
    return reject(Code::already_done, "this bid is sealed already");
  }
  CROSSCHECK_TRY(put_at_risk(call.state, call.sender, v1::ROLE_SOLVER, Amount{cycle->parameters().bid_bond()}));
  tables::made.put(call.state, seal.cycle(), bid_mark(bid), "1");
  tables::bids.put(call.state, seal.cycle(), bid.number(), bid);
  cycle->set_bids(bid.number() + 1);
  save(call, *cycle);
  return {};
}

Verdict apply(const v1::OpenBid& open, Call& call) {
  auto cycle = cycle_in_stage(call, open.cycle(), v1::STAGE_OPEN);
  CROSSCHECK_TRY(cycle);
  auto bid = tables::bids.find(call.state, open.cycle(), open.bid());
  if (!bid || bid->solver() != call.sender.view()) {
    return reject(Code::not_found, "the sender has no bid {} in cycle {}", open.bid(), open.cycle());
  }
  if (bid->status() != v1::BID_STATUS_SEALED) return reject(Code::already_done, "this bid is open already");
  if (bid->bidding() != cycle->bidding()) return reject(Code::too_late, "this bid was sealed in an earlier bidding");
  const v1::Solution& solution = open.solution();
  if (bid->seal() != bid_seal(call.chain_id, open.cycle(), call.sender, solution).view()) {
    return reject(Code::wrong_secret, "this is not the solution that was sealed");
  }
  const auto rsbe = scoring::rsbe(root_of(solution, v1::TREE_U), root_of(solution, v1::TREE_V),
                                  root_of(solution, v1::TREE_ERROR), cycle->lambda());
  if (!rsbe) return reject(Code::out_of_range, "this solution's sums are negative or too large");

  bid->set_status(v1::BID_STATUS_RANKED);
  *bid->mutable_solution() = solution;
  bid->set_rsbe(*rsbe);
  tables::bids.put(call.state, open.cycle(), open.bid(), *bid);
  rank_bid(call.state, *cycle, *bid);
  save(call, *cycle);
  return {};
}

void release_bid(Context& context, const v1::Cycle& cycle, v1::Bid& bid, v1::BidStatus status) {
  end_risk(context.state, solver_of(bid).account, v1::ROLE_SOLVER, Amount{cycle.parameters().bid_bond()});
  bid.set_status(status);
  tables::bids.put(context.state, cycle.number(), bid.number(), bid);
}

bool release_some_bids(Context& context, v1::Cycle& cycle) {
  constexpr int bids_per_block = 64;
  for (int step = 0; step < bids_per_block && cycle.released_bids() < cycle.bids(); ++step) {
    v1::Bid bid = tables::bids.get(context.state, cycle.number(), cycle.released_bids());
    cycle.set_released_bids(bid.number() + 1);
    if (bid.status() == v1::BID_STATUS_SEALED) {
      fine(context, cycle, solver_of(bid), v1::REASON_UNOPENED_BID, Amount{cycle.parameters().bid_bond()});
      bid.set_status(v1::BID_STATUS_UNOPENED);
      tables::bids.put(context.state, cycle.number(), bid.number(), bid);
    } else if (bid.status() == v1::BID_STATUS_RANKED || bid.status() == v1::BID_STATUS_EXAMINED) {
      release_bid(context, cycle, bid, v1::BID_STATUS_OUTBID);
    }
  }
  return cycle.released_bids() == cycle.bids();
}

}  // namespace crosscheck::contracts
