#include "contracts/judge/rounds.h"

#include <algorithm>

#include "contracts/bonds.h"
#include "contracts/judge/bids.h"
#include "contracts/judge/committee.h"
#include "contracts/judge/ranking.h"
#include "contracts/judge/traversal.h"
#include "contracts/ledger.h"

namespace crosscheck::contracts {
namespace {

/// Round n examines 2^n bids, up to 2^4: a staller burns ever more bonds for each round of delay.
constexpr uint32_t max_doublings = 4;
constexpr uint32_t max_reopenings = 3;
constexpr uint32_t committees_per_bid = 2;

std::vector<v1::Bid> standing_bids(const StateReader& state, const v1::Cycle& cycle) {
  std::vector<v1::Bid> bids;
  for (const uint32_t number : cycle.examined()) {
    v1::Bid bid = tables::bids.get(state, cycle.number(), number);
    if (bid.status() == v1::BID_STATUS_EXAMINED) bids.push_back(std::move(bid));
  }
  return bids;
}

/// Asks a new committee about every standing bid that none has found available.
void begin_draw(Context& context, v1::Cycle& cycle, const Hash& beacon) {
  v1::Draw draw = draw_committee(context, cycle, beacon);
  if (draw.size() == 0) {
    end_unpaid(context, cycle, "every attester had left the pool");
    return;
  }
  for (const v1::Bid& bid : standing_bids(context.state, cycle)) {
    if (!bid.has_available_in_draw()) draw.add_bids(bid.number());
  }
  tables::draws.put(context.state, cycle.number(), draw.number(), draw);
  cycle.set_draws(draw.number() + 1);
  begin_stage(context, cycle, v1::STAGE_ATTEST);
}

void dismiss_seats_without(Context& context, v1::Cycle& cycle, const std::string& (v1::Seat::*field)() const,
                           v1::Reason reason) {
  v1::Draw draw = tables::draws.get(context.state, cycle.number(), cycle.draws() - 1);
  for (v1::Seat& seat : *draw.mutable_seats()) {
    if (!seat.dismissed() && (seat.*field)().empty()) dismiss(context, cycle, seat, reason);
  }
  tables::draws.put(context.state, cycle.number(), draw.number(), draw);
}

void judge_availability(Context& context, v1::Cycle& cycle, const v1::Draw& draw, v1::Bid& bid) {
  const SeatCount count = count_seats(draw, bid.number());
  if (count.is_majority()) {
    bid.set_available_in_draw(draw.number());
  } else {
    bid.set_failed_draws(bid.failed_draws() + 1);
    if (3 * count.unavailable > 2 * count.all) bid.set_denials(bid.denials() + 1);
  }
  if (bid.denials() == committees_per_bid) {
    forfeit(context, cycle, solver_of(bid), v1::REASON_WITHHELD_DATA, Amount{cycle.parameters().bid_bond()});
    bid.set_status(v1::BID_STATUS_UNAVAILABLE);
  } else if (bid.failed_draws() == committees_per_bid) {
    release_bid(context, cycle, bid, v1::BID_STATUS_UNAVAILABLE);
  }
  tables::bids.put(context.state, cycle.number(), bid.number(), bid);
}

void settle(Context& context, v1::Cycle& cycle, v1::Bid winner) {
  release_bid(context, cycle, winner, v1::BID_STATUS_WON);
  pay(context, cycle, solver_of(winner), v1::REASON_WINNING_BID,
      mint(context.state, Amount{cycle.parameters().solver_reward()}));
  const v1::Draw draw = tables::draws.get(context.state, cycle.number(), winner.available_in_draw());
  const uint32_t vouching_seats = count_seats(draw, winner.number()).available;
  for (const v1::Seat& seat : draw.seats()) {
    if (seat.dismissed() || find_custody(seat, winner.number()) == nullptr) continue;
    pay(context, cycle, attester_of(seat), v1::REASON_CUSTODY,
        mint(context.state, Amount{cycle.parameters().attester_reward()}.scaled(seat.count(), vouching_seats)));
  }
  cycle.set_winning_bid(winner.number());
  begin_stage(context, cycle, v1::STAGE_SETTLED);
}

}  // namespace

void end_unpaid(Context& context, v1::Cycle& cycle, std::string_view because) {
  cycle.set_unpaid_because(std::string(because));
  begin_stage(context, cycle, v1::STAGE_UNPAID);
}

void begin_round(Context& context, v1::Cycle& cycle, const Hash& beacon) {
  cycle.clear_examined();
  if (cycle.ranked_bids() == 0) {
    if (cycle.bidding() == max_reopenings) {
      end_unpaid(context, cycle, "no bid stood");
    } else {
      cycle.set_bidding(cycle.bidding() + 1);
      begin_stage(context, cycle, v1::STAGE_BID);
    }
    return;
  }
  const int places = 1 << std::min(cycle.rounds(), max_doublings);
  while (cycle.examined_size() < places && cycle.ranked_bids() > 0) {
    v1::Bid bid = tables::bids.get(context.state, cycle.number(), take_best_bid(context.state, cycle));
    bid.set_status(v1::BID_STATUS_EXAMINED);
    tables::bids.put(context.state, cycle.number(), bid.number(), bid);
    cycle.add_examined(bid.number());
  }
  cycle.set_rounds(cycle.rounds() + 1);
  begin_draw(context, cycle, beacon);
}

void close_attest_stage(Context& context, v1::Cycle& cycle) {
  dismiss_seats_without(context, cycle, &v1::Seat::salt_hash, v1::REASON_SILENT_ATTESTER);
  begin_stage(context, cycle, v1::STAGE_SALT);
}

void close_salt_stage(Context& context, v1::Cycle& cycle) {
  dismiss_seats_without(context, cycle, &v1::Seat::salt, v1::REASON_UNREVEALED_SALT);
  begin_stage(context, cycle, v1::STAGE_CHALLENGE);
}

void close_challenge_stage(Context& context, v1::Cycle& cycle, const Hash& beacon) {
  const v1::Draw draw = tables::draws.get(context.state, cycle.number(), cycle.draws() - 1);
  for (const v1::Seat& seat : draw.seats()) {
    if (!seat.dismissed()) end_risk(context.state, attester_of(seat).account, v1::ROLE_ATTESTER, bond_of(cycle, seat));
  }
  for (v1::Bid& bid : standing_bids(context.state, cycle)) {
    if (!bid.has_available_in_draw()) judge_availability(context, cycle, draw, bid);
  }
  const std::vector<v1::Bid> standing = standing_bids(context.state, cycle);
  if (standing.empty()) {
    begin_round(context, cycle, beacon);
  } else if (standing.front().has_available_in_draw()) {
    settle(context, cycle, standing.front());
  } else {
    // No worse bid may win before the best has had its second committee.
    begin_draw(context, cycle, beacon);
  }
}

}  // namespace crosscheck::contracts
