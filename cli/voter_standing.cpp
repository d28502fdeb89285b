#include "cli/voter_standing.h"

#include "cli/chain_reports.h"
#include "client/queries.h"
#include "contracts/commitments.h"
#include "contracts/scoring/rules.h"
#include "contracts/stake_means.h"
#include "core/address.h"
#include "crosscheck/v1/sponsor.pb.h"

namespace crosscheck::cli {
namespace {

std::string reveal_advice(const v1::GetChainResponse& chain, const v1::Cycle& cycle,
                          const v1::GetSponsorResponse& sponsor) {
  if (std::ranges::count(sponsor.held_cycles(), cycle.number()) > 0) {
    return fmt::format("nothing for cycle {}: the node will reveal your stake", cycle.number());
  }
  return when_to_reveal(chain, cycle) + ", unless a staker service runs for you";
}

std::string voting_advice(const v1::GetChainResponse& chain, const v1::Cycle& cycle,
                          const v1::GetAccountResponse& account, bool has_committed,
                          const v1::GetSponsorResponse& sponsor) {
  const std::string deadline = deadline_text(chain, cycle.deadline());
  if (!has_committed && !contracts::check_stake_means(account.account(), contracts::min_stake)) {
    return sponsor.grant() > 0 ? "get tokens with `crosscheck faucet`" : "have someone send you a few tokens";
  }
  if (account.votes_this_cycle() < scoring::min_row_votes) {
    return fmt::format("cast {} with `crosscheck pairs --vote`, by {}",
                       counted(scoring::min_row_votes - account.votes_this_cycle(), "more vote"), deadline);
  }
  return has_committed ? reveal_advice(chain, cycle, sponsor) : "run `crosscheck stake 5` by " + deadline;
}

}  // namespace

Result<VoterStanding> voter_standing(client::NodeApi& node, const v1::GetChainResponse& chain, const Address& account) {
  const auto holdings = client::account_of(node, account);
  CROSSCHECK_TRY(holdings);
  v1::GetSponsorRequest question;
  question.set_address(account.str());
  const auto sponsor = node.call(question);
  CROSSCHECK_TRY(sponsor);

  // The most urgent comes first.
  std::vector<std::string> steps;
  bool has_committed = false;
  for (const v1::Cycle& cycle : running_cycles(chain)) {
    if (cycle.stage() > v1::STAGE_REVEAL) continue;
    const auto participant = client::participant_of(node, cycle.number(), account);
    CROSSCHECK_TRY(participant);
    const bool is_sealed = !participant->commitment().empty() && !participant->revealed();
    if (cycle.stage() == v1::STAGE_VOTING) {
      has_committed = is_sealed;
      steps.push_back(voting_advice(chain, cycle, *holdings, has_committed, *sponsor));
    } else if (is_sealed) {
      steps.push_back(reveal_advice(chain, cycle, *sponsor));
    }
  }

  const uint32_t votes = holdings->votes_this_cycle();
  VoterStanding standing{{{"address", to_text(account)},
                          {"votes", votes},
                          {"votes_needed", scoring::min_row_votes - std::min(votes, scoring::min_row_votes)},
                          {"committed", has_committed},
                          {"next", boost::json::array(steps.begin(), steps.end())}},
                         {{"You", to_text(account)},
                          {"Your votes", fmt::format("{} new in cycle {}; a stake earns with {}", votes,
                                                     chain.voting_cycle(), scoring::min_row_votes)}}};
  for (const std::string& step : steps) standing.rows.push_back({"Next", step});
  return standing;
}

}  // namespace crosscheck::cli
