#include "cli/demo/narrator.h"

#include "contracts/judge/traversal.h"
#include "contracts/stages.h"

namespace crosscheck::cli {

void narrate(std::string_view stage, std::string_view line) { progress("{:>9}  {}", stage, line); }

void Narrator::say(std::string_view stage, const std::string& line) {
  if (said_.insert(line).second) narrate(stage, line);
}

void Narrator::tell_bids(const v1::GetCycleResponse& state) {
  const v1::Cycle& cycle = state.cycle();
  if (cycle.stage() == v1::STAGE_BID) {
    say("bid", cycle.bidding() == 0 ? fmt::format("the matrix is fixed at {} by {}, and the solvers factorise it",
                                                  counted(cycle.rows(), "voter"), counted(cycle.columns(), "relation"))
                                    : fmt::format("no bid stood, so bidding {} opens", cycle.bidding() + 1));
  }
  for (const v1::Bid& bid : state.bids()) {
    if (!bid.has_solution()) continue;
    say("open", fmt::format("bid {}: {} claims an error (RSBE) of {:.3f}", bid.number(), name_(bid.solver()),
                            scoring::rsbe_as_number(bid.rsbe())));
  }
}

void Narrator::tell_draw(const v1::GetCycleResponse& state, const v1::Draw& draw) {
  const v1::Cycle& cycle = state.cycle();
  const bool is_current = contracts::is_examining(cycle) && draw.number() + 1 == cycle.draws();
  if (is_current && cycle.stage() == v1::STAGE_ATTEST) return;
  for (const uint32_t bid : draw.bids()) {
    // A seat may be dismissed later, and what it said is told only once.
    if (!said_.insert(fmt::format("{} {}", draw.number(), bid)).second) continue;
    narrate("attest", fmt::format("committee {}: {} of {} vouch for bid {}'s factors", draw.number() + 1,
                                  contracts::count_seats(draw, bid).available, counted(draw.size(), "seat"), bid));
  }
  if (is_current && cycle.stage() == v1::STAGE_SALT) return;
  say("salt", fmt::format("committee {} has revealed its salts, so its word can be checked", draw.number() + 1));
  say("challenge", fmt::format("validators recompute the bids and check committee {}", draw.number() + 1));
}

void Narrator::tell(const v1::GetCycleResponse& state) {
  tell_bids(state);
  for (const v1::Draw& draw : state.draws()) tell_draw(state, draw);
  for (const v1::Dispute& dispute : state.disputes()) {
    if (dispute.outcome() == v1::OUTCOME_CHALLENGER_WON || dispute.outcome() == v1::OUTCOME_DEFENDER_WON) {
      say("challenge", dispute_summary(dispute, name_));
    }
  }
  for (const v1::Payment& payment : state.payments()) {
    if (payment.lost() == 0) continue;
    say("penalty", fmt::format("{} loses {}: {}", name_(payment.account()), Amount{payment.lost()}.text(),
                               words(payment.reason())));
  }
  const v1::Cycle& cycle = state.cycle();
  if (cycle.stage() != v1::STAGE_SETTLED) return;
  say("settled",
      fmt::format("bid {} by {} wins, after {}", cycle.winning_bid(),
                  name_(state.bids(static_cast<int>(cycle.winning_bid())).solver()), counted(cycle.rounds(), "round")));
  if (!contracts::owes_rewards(cycle)) {
    say("paid", fmt::format("the services claimed for {}, with proofs", counted(cycle.rows(), "staker")));
  }
}

}  // namespace crosscheck::cli
