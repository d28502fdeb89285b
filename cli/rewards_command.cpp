#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "contracts/scoring/rules.h"
#include "core/address.h"

namespace crosscheck::cli {
namespace {

/// Where a stake stands, in words.
std::string stake_standing(const v1::Cycle& cycle, const v1::GetParticipantResponse& part) {
  if (!part.participant().revealed()) {
    return cycle.stage() <= v1::STAGE_REVEAL ? "to be revealed" : "not revealed in time, so nothing was locked";
  }
  if (!part.participant().has_row()) return fmt::format("fewer than {} new votes", scoring::min_row_votes);
  if (cycle.stage() == v1::STAGE_UNPAID) return "the cycle ended unpaid: " + cycle.unpaid_because();
  if (cycle.stage() != v1::STAGE_SETTLED) return "being graded";
  return part.row().claimed() ? "paid" : "waiting for a service to claim it";
}

Result<Report> show_rewards(const AccountOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto& [owner, node] = *inquiry;
  const auto chain = node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const auto stakes = recent_stakes(*node, *chain, owner);
  CROSSCHECK_TRY(stakes);

  boost::json::array rewards;
  std::vector<std::vector<std::string>> rows{{"Cycle", "Stake", "Votes", "Grade", "Paid", ""}};
  for (const auto& [cycle, part] : *stakes) {
    const v1::Row& row = part.row();
    const double grade = static_cast<double>(row.grade()) / scoring::full_grade;
    const std::string stake = Amount{row.stake()}.text();
    const std::string paid = Amount{row.paid()}.text();
    boost::json::object json{{"cycle", cycle.number()}, {"standing", stake_standing(cycle, part)}};
    if (part.has_row()) json.insert({{"stake", stake}, {"votes", row.votes()}});
    if (row.claimed()) json.insert({{"grade", grade}, {"paid", paid}});
    rewards.emplace_back(std::move(json));
    rows.push_back(
        {std::to_string(cycle.number()), part.has_row() ? stake : "", part.has_row() ? std::to_string(row.votes()) : "",
         row.claimed() ? fmt::format("{:.2f}", grade) : "", row.claimed() ? paid : "", stake_standing(cycle, part)});
  }
  return Report{{{"address", to_text(owner)}, {"rewards", rewards}},
                stakes->empty() ? "No stake in any recent cycle. `crosscheck stake AMOUNT` commits one." : table(rows)};
}

}  // namespace

void add_rewards_command(Command program) {
  auto command =
      program.add({"rewards", "Show the grade and reward of each recent stake", "crosscheck rewards --key alice"});
  command.run([&options = with_options<AccountOptions>(command)] { return show_rewards(options); });
}

}  // namespace crosscheck::cli
