#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/voter_standing.h"
#include "client/queries.h"
#include "contracts/scoring/rules.h"
#include "core/address.h"
#include "crosscheck/v1/reader.pb.h"

namespace crosscheck::cli {
namespace {

using Stake = std::pair<v1::Cycle, v1::GetParticipantResponse>;

struct StakeStanding {
  std::string words;
  /// Nothing more will happen to it.
  bool is_final = true;
};

StakeStanding stake_standing(const Stake& stake) {
  const auto& [cycle, part] = stake;
  if (!part.participant().revealed()) {
    if (cycle.stage() <= v1::STAGE_REVEAL) return {"to be revealed", false};
    return {"not revealed in time, so nothing was locked"};
  }
  if (!part.has_row()) return {fmt::format("fewer than {} new votes", scoring::min_row_votes)};
  if (cycle.stage() == v1::STAGE_UNPAID) return {"the cycle ended unpaid: " + cycle.unpaid_because()};
  if (cycle.stage() != v1::STAGE_SETTLED) return {"being graded", false};
  return part.row().claimed() ? StakeStanding{"paid"} : StakeStanding{"waiting for a service to claim it", false};
}

std::string grade_reason(v1::Scoring rule, const v1::Row& row) {
  if (row.votes() == 0) return "this node no longer has the cycle's grades";
  if (rule == v1::SCORING_PAPER) {
    return fmt::format("your votes fit the model with a consistency of {}", Amount{row.consistency()}.text());
  }
  if (int64_t{row.votes()} * row.vote_square_sum() == int64_t{row.vote_sum()} * row.vote_sum()) {
    return "all your votes were the same, which shows no judgement; vote on a mix of pairs";
  }
  if (row.grade() == 0) {
    return "your votes followed no viewpoint better than chance would; vote on more pairs that others vote on";
  }
  return row.grade() == scoring::full_grade
             ? "your votes followed a viewpoint that others share, far beyond chance"
             : "your votes followed a viewpoint somewhat beyond chance; more votes make that clearer";
}

/// Oldest first. The state forgets a cycle some time after it is paid, and the node's index does not.
Result<std::vector<Stake>> known_stakes(client::NodeApi& node, const v1::GetChainResponse& chain,
                                        const Address& owner) {
  auto stakes = recent_stakes(node, chain, owner);
  CROSSCHECK_TRY(stakes);
  v1::GetVoterRequest request;
  request.set_account(owner.str());
  request.set_limit(1);
  const v1::GetVoterResponse voter = node.call(request).value_or(v1::GetVoterResponse());
  const auto number_of = [](const Stake& stake) { return stake.first.number(); };
  for (const v1::CycleResult& result : voter.cycles()) {
    if (!result.row().claimed() || std::ranges::count(*stakes, result.cycle(), number_of) > 0) continue;
    auto& [cycle, part] = stakes->emplace_back();
    cycle.set_number(result.cycle());
    cycle.set_stage(v1::STAGE_SETTLED);
    *cycle.mutable_parameters() = chain.parameters();
    part.mutable_participant()->set_revealed(true);
    *part.mutable_row() = result.row();
  }
  std::ranges::sort(*stakes, {}, number_of);
  return stakes;
}

/// Until the account's latest stake has been paid, or never will be.
Verdict wait_for_outcome(client::NodeApi& node, const Address& owner) {
  auto chain = node.call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const auto stakes = recent_stakes(node, *chain, owner);
  CROSSCHECK_TRY(stakes);
  if (stakes->empty()) return {};
  const uint64_t number = stakes->back().first.number();
  for (v1::Stage told = v1::STAGE_UNSPECIFIED;;) {
    const auto stake = stake_in_cycle(node, number, owner);
    CROSSCHECK_TRY(stake);
    if (!*stake || stake_standing(**stake).is_final) return {};
    const auto& [cycle, part] = **stake;
    chain->set_height(part.height());
    if (std::exchange(told, cycle.stage()) != cycle.stage())
      progress("Cycle {}: {}", number, stage_text(*chain, cycle));
    CROSSCHECK_TRY(client::wait_for_height(node, Height{part.height()} + 1));
  }
}

struct RewardsOptions : AccountOptions {
  bool wait = false;
};

Result<Report> show_rewards(const RewardsOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  if (options.wait) CROSSCHECK_TRY(wait_for_outcome(*node, owner));
  const auto chain = node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const auto stakes = known_stakes(*node, *chain, owner);
  CROSSCHECK_TRY(stakes);
  const auto voter = voter_standing(*node, *chain, owner);
  CROSSCHECK_TRY(voter);

  boost::json::array rewards;
  std::vector<std::vector<std::string>> rows{{"Cycle", "Stake", "Votes", "Grade", "Paid", ""}};
  for (const Stake& entry : *stakes) {
    const auto& [cycle, part] = entry;
    const v1::Row& row = part.row();
    const double grade = static_cast<double>(row.grade()) / scoring::full_grade;
    const std::string stake = Amount{row.stake()}.text();
    const std::string paid = Amount{row.paid()}.text();
    const StakeStanding standing = stake_standing(entry);
    std::string remark = standing.words;
    boost::json::object json{{"cycle", cycle.number()}, {"stage", words(cycle.stage())}, {"standing", standing.words}};
    const bool has_marks = row.votes() > 0;
    if (has_marks) json.insert({{"stake", stake}, {"votes", row.votes()}});
    if (has_marks && row.claimed()) json["grade"] = grade;
    if (row.claimed()) {
      remark = grade_reason(cycle.parameters().scoring(), row);
      json.insert({{"paid", paid}, {"reason", remark}});
    } else if (!standing.is_final) {
      remark += "; " + stage_text(*chain, cycle);
      json["deadline"] = cycle.deadline();
    }
    rewards.emplace_back(std::move(json));
    rows.push_back({std::to_string(cycle.number()), has_marks ? stake : "",
                    has_marks ? std::to_string(row.votes()) : "",
                    has_marks && row.claimed() ? fmt::format("{:.2f}", grade) : "", row.claimed() ? paid : "", remark});
  }
  return Report{{{"address", to_text(owner)}, {"rewards", rewards}, {"voter", voter->json}},
                (stakes->empty() ? "No stake in any recent cycle.\n" : table(rows)) + '\n' + table(voter->rows)};
}

}  // namespace

void add_rewards_command(Command program) {
  auto command = program.add({"rewards", "Show the grade and reward of each stake, and why",
                              "crosscheck rewards --key alice\ncrosscheck rewards --wait"});
  auto& options = with_options<RewardsOptions>(command);
  command.flag("--wait", options.wait, "First wait until the latest stake has been graded and paid");
  command.run([&options] { return show_rewards(options); });
}

}  // namespace crosscheck::cli
