#include "cli/demo/demo_report.h"

#include "cli/cycle_report.h"
#include "contracts/scoring/leaves.h"

namespace crosscheck::cli {
namespace {

double as_fraction(uint64_t millionths) { return static_cast<double>(millionths) / scoring::full_grade; }

struct StakerGroup {
  uint64_t stakers = 0;
  uint64_t grades = 0;
  bool any_varies = false;
  Amount staked;
  Amount paid;

  void add(const v1::Row& row) {
    ++stakers;
    grades += row.grade();
    any_varies = any_varies || int64_t{row.votes()} * row.vote_square_sum() != int64_t{row.vote_sum()} * row.vote_sum();
    staked += {row.stake()};
    paid += {row.paid()};
  }

  std::vector<std::string> cells(const std::string& name, v1::Scoring rule) const {
    const double grade = as_fraction(grades) / static_cast<double>(stakers);
    const char* how = grade >= 0.8 ? "well" : (grade >= 0.3 ? "in part" : "hardly at all");
    std::string why = fmt::format("the model {} their votes {}", rule == v1::SCORING_PAPER ? "fits" : "predicts", how);
    if (rule != v1::SCORING_PAPER && !any_varies) why = "their votes never vary, which says nothing";
    return {name, std::to_string(stakers), staked.text(), fmt::format("{:.2f}", grade), "+" + paid.text(), why};
  }
};

/// Real people come with no kind, so they go by their grades.
std::string group_of(const CrowdVoter& voter, const v1::Row& row) {
  if (!voter.kind.empty()) return voter.kind;
  if (row.grade() == scoring::full_grade) return "full grade";
  return row.grade() > 0 ? "part grade" : "zero grade";
}

void report_stakers(const Crowd& crowd, const DemoOutcome& outcome, Report& report) {
  std::map<ByteView, const v1::Row*> rows;
  for (const v1::Row& row : outcome.rows) rows[row.voter()] = &row;
  boost::json::array rewards;
  std::map<std::string, StakerGroup> groups;
  StakerGroup everyone;
  for (const CrowdVoter& voter : crowd.voters) {
    const auto found = rows.find(voter.key.address().view());
    if (found == rows.end()) continue;
    const v1::Row& row = *found->second;
    rewards.push_back({{"voter", voter.id},
                       {"grade", as_fraction(row.grade())},
                       {"consistency", as_fraction(row.consistency())},
                       {"stake", Amount{row.stake()}.text()},
                       {"paid", Amount{row.paid()}.text()}});
    groups[group_of(voter, row)].add(row);
    everyone.add(row);
  }
  const v1::Scoring rule = outcome.state.cycle().parameters().scoring();
  std::vector<std::vector<std::string>> lines{{"Stakers", "Count", "Staked", "Mean grade", "Tokens", "Why"}};
  for (const auto& [name, group] : groups) lines.push_back(group.cells(name, rule));
  lines.emplace_back(everyone.cells("all", rule)).back().clear();
  report.text += "\n" + table(lines);
  report.json["rewards"] = std::move(rewards);
}

void report_services(const DemoOutcome& outcome, Report& report) {
  const Namer name = [&](std::string_view address) { return party_name(outcome.parties, address); };
  boost::json::array penalties;
  for (const v1::Payment& payment : outcome.state.payments()) {
    if (payment.lost() == 0) continue;
    penalties.push_back({{"role", words(payment.role())},
                         {"reason", words(payment.reason())},
                         {"lost", Amount{payment.lost()}.text()},
                         {"party", name(payment.account())}});
  }
  boost::json::array parties;
  for (const auto& [address, party] : outcome.parties) {
    parties.push_back({{"party", party.name},
                       {"honest", party.honest},
                       {"before", party.before.text()},
                       {"after", party.after.text()}});
  }
  report.text += "\n" + payments_table(outcome.state, name);
  for (const auto& [address, party] : outcome.parties) {
    const auto is_its_loss = [&](const v1::Payment& payment) {
      return payment.account() == address && payment.lost() > 0;
    };
    if (party.honest || std::ranges::any_of(outcome.state.payments(), is_its_loss)) continue;
    report.text += fmt::format("The {} lost no bond: on these votes its lie gained it nothing, and was never tried.\n",
                               party.name);
  }
  report.json.insert({{"penalties", penalties}, {"parties", parties}});
}

}  // namespace

Report demo_report(const Crowd& crowd, const DemoOutcome& outcome, double seconds) {
  const v1::Cycle& cycle = outcome.state.cycle();
  boost::json::array nodes;
  for (const Bytes& root : outcome.state_roots)
    nodes.push_back({{"height", outcome.height}, {"state_root", to_hex(root)}});
  Report report{{{"settled", cycle.stage() == v1::STAGE_SETTLED},
                 {"rounds", cycle.rounds()},
                 {"votes", crowd.votes()},
                 {"matrix_votes", cycle.votes()},
                 {"rsbe", scoring::rsbe_as_number(outcome.state.bids(static_cast<int>(cycle.winning_bid())).rsbe())},
                 {"seconds", seconds},
                 {"supply_balanced", outcome.supply_balanced},
                 {"nodes", nodes}}};
  report_stakers(crowd, outcome, report);
  report_services(outcome, report);

  const bool agreed =
      std::ranges::count(outcome.state_roots, outcome.state_roots.front()) == std::ssize(outcome.state_roots);
  report.text += fmt::format(
      "\nSettled {} in {:.0f} seconds. At block {}, {}, and the supply {}.\n", counted(crowd.votes(), "vote"), seconds,
      outcome.height,
      agreed ? fmt::format("every node has the state root {}", to_hex(outcome.state_roots.front()).substr(0, 16))
             : "THE NODES DIFFER",
      outcome.supply_balanced ? "balances" : "DOES NOT BALANCE");
  report.exit_status = agreed && outcome.supply_balanced ? 0 : 1;
  return report;
}

}  // namespace crosscheck::cli
