#include "cli/cycle_report.h"

#include <map>

#include "cli/chain_reports.h"
#include "contracts/judge/traversal.h"
#include "contracts/stages.h"
#include "core/address.h"

namespace crosscheck::cli {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string full_address(std::string_view address) { return to_text(Address::parse(address).value_or(Address{})); }

std::string target_text(const v1::Target& target) {
  const char* tree = target.tree() == v1::TREE_ERROR ? "error tree" : (target.tree() == v1::TREE_U ? "U" : "V");
  return fmt::format("{}bid {}'s {}", contracts::is_custody(target) ? "custody of " : "", target.bid(), tree);
}

std::string position_text(const v1::Position& position) {
  const char* noun = position.has_row() ? "vote" : "row";
  const std::string range = position.last() - position.first() == 1
                                ? fmt::format("{} {}", noun, position.first())
                                : fmt::format("{}s {} to {}", noun, position.first(), position.last() - 1);
  return position.has_row() ? fmt::format("{} of row {}", range, position.row()) : range;
}

std::string move_text(const v1::Dispute::Move& move) {
  const bool at_leaf = contracts::range_of(move.position()).size() == 1;
  const char* deed =
      !move.by_defender() ? "the challenger picked" : (at_leaf ? "the defender showed" : "the defender opened");
  return fmt::format("{} {}", deed, position_text(move.position()));
}

std::string seat_answers(const v1::Seat& seat) {
  std::vector<std::string> answers;
  for (const v1::Answer& answer : seat.answers()) {
    answers.push_back(fmt::format("{} {}", answer.u_custody().empty() ? "lacks" : "holds", answer.bid()));
  }
  return answers.empty() ? "no answer" : fmt::format("{}", fmt::join(answers, ", "));
}

void report_bids(const v1::GetCycleResponse& state, Report& report) {
  boost::json::array bids;
  TextRows rows{{"Bid", "Solver", "Rank", "RSBE", "Status"}};
  for (const v1::Bid& bid : state.bids()) {
    const double rsbe = scoring::rsbe_as_number(bid.rsbe());
    const bool is_open = bid.has_solution();
    boost::json::object json{
        {"bid", bid.number()}, {"solver", full_address(bid.solver())}, {"status", words(bid.status())}};
    if (is_open) json.insert({{"rank", bid.solution().rank()}, {"rsbe", rsbe}});
    bids.emplace_back(std::move(json));
    rows.push_back({std::to_string(bid.number()), short_address(bid.solver()),
                    is_open ? std::to_string(bid.solution().rank()) : "", is_open ? fmt::format("{:.3f}", rsbe) : "",
                    words(bid.status())});
  }
  if (!bids.empty()) report.text += "\n" + table(rows);
  report.json["bids"] = std::move(bids);
}

void report_committees(const v1::GetCycleResponse& state, Report& report) {
  boost::json::array committees;
  TextRows rows{{"Draw", "Attester", "Seats", "Bids", ""}};
  for (const v1::Draw& draw : state.draws()) {
    boost::json::array seats;
    for (const v1::Seat& seat : draw.seats()) {
      boost::json::array answers;
      for (const v1::Answer& answer : seat.answers()) {
        answers.push_back({{"bid", answer.bid()}, {"available", !answer.u_custody().empty()}});
      }
      seats.push_back({{"attester", full_address(seat.attester())},
                       {"seats", seat.count()},
                       {"answers", answers},
                       {"salt_revealed", !seat.salt().empty()},
                       {"dismissed", seat.dismissed()}});
      rows.push_back({std::to_string(draw.number()), short_address(seat.attester()), std::to_string(seat.count()),
                      seat_answers(seat), seat.dismissed() ? "dismissed" : ""});
    }
    committees.push_back({{"draw", draw.number()},
                          {"seats", draw.size()},
                          {"bids", boost::json::array(draw.bids().begin(), draw.bids().end())},
                          {"attesters", seats}});
  }
  if (!committees.empty()) report.text += "\n" + table(rows);
  report.json["committees"] = std::move(committees);
}

}  // namespace

std::string short_address(std::string_view address) {
  const std::string text = full_address(address);
  return text.substr(0, 9) + ".." + text.substr(text.size() - 4);
}

boost::json::object dispute_json(uint64_t cycle, const v1::Dispute& dispute) {
  boost::json::array moves;
  for (const v1::Dispute::Move& move : dispute.moves()) {
    moves.push_back({{"height", move.height()},
                     {"by", move.by_defender() ? "defender" : "challenger"},
                     {"at", position_text(move.position())}});
  }
  boost::json::object json{{"cycle", cycle},
                           {"dispute", dispute.number()},
                           {"draw", dispute.draw()},
                           {"bid", dispute.target().bid()},
                           {"tree", words(dispute.target().tree())},
                           {"custody", contracts::is_custody(dispute.target())},
                           {"sample", dispute.sample()},
                           {"challenger", full_address(dispute.challenger())},
                           {"defender", full_address(dispute.defender())},
                           {"outcome", words(dispute.outcome())},
                           {"timed_out", dispute.timed_out()},
                           {"moves", moves}};
  if (dispute.outcome() == v1::OUTCOME_OPEN) {
    json.insert({{"to_move", contracts::is_defenders_move(dispute) ? "defender" : "challenger"},
                 {"deadline", dispute.deadline()}});
  }
  return json;
}

std::string dispute_summary(const v1::Dispute& dispute, const Namer& name) {
  std::string standing = "the " + words(dispute.outcome()) + (dispute.timed_out() ? " on time" : " on the evidence");
  if (dispute.outcome() == v1::OUTCOME_MOOT) standing = "moot, since another dispute was won first";
  if (dispute.outcome() == v1::OUTCOME_OPEN) {
    standing = fmt::format("the {} must move by block {}",
                           contracts::is_defenders_move(dispute) ? "defender" : "challenger", dispute.deadline());
  }
  return fmt::format("{} {} {} on {}: {}", name(dispute.challenger()), dispute.sample() ? "sampled" : "challenged",
                     name(dispute.defender()), target_text(dispute.target()), standing);
}

std::string dispute_moves(const v1::Dispute& dispute) {
  std::string text;
  for (const v1::Dispute::Move& move : dispute.moves()) {
    text += fmt::format("  block {}: {}\n", move.height(), move_text(move));
  }
  return text;
}

boost::json::object payment_json(const v1::Payment& payment) {
  return {{"account", full_address(payment.account())},
          {"role", words(payment.role())},
          {"reason", words(payment.reason())},
          {"paid", Amount{payment.paid()}.text()},
          {"lost", Amount{payment.lost()}.text()}};
}

std::string payments_table(const v1::GetCycleResponse& state, const Namer& name) {
  std::map<std::tuple<v1::Reason, v1::Role, std::string>, std::pair<Amount, Amount>> totals;
  for (const v1::Payment& payment : state.payments()) {
    auto& [paid, lost] = totals[{payment.reason(), payment.role(), name(payment.account())}];
    paid += Amount{payment.paid()};
    lost += Amount{payment.lost()};
  }
  TextRows rows{{"Who", "As", "Tokens", "Why"}};
  for (const auto& [key, total] : totals) {
    const auto& [reason, role, who] = key;
    rows.push_back({who, words(role), total.first > Amount{} ? "+" + total.first.text() : "-" + total.second.text(),
                    words(reason)});
  }
  return totals.empty() ? "" : table(rows);
}

Report cycle_report(const v1::GetChainResponse& chain, const v1::GetCycleResponse& state) {
  const v1::Cycle& cycle = state.cycle();
  const double lambda = static_cast<double>(cycle.lambda()) / (1U << scoring::factor_bits);
  const std::string paid = Amount{cycle.paid_to_stakers()}.text();
  TextRows facts{{"Cycle", std::to_string(cycle.number())}, {"Stage", stage_text(chain, cycle)}};
  if (cycle.rows() > 0) {
    facts.push_back({"Matrix", fmt::format("{} by {} on {}, staking {}", counted(cycle.votes(), "vote"),
                                           counted(cycle.rows(), "voter"), counted(cycle.columns(), "relation"),
                                           Amount{cycle.total_stake()}.text())});
  }
  if (cycle.rounds() > 0) facts.push_back({"Rounds", std::to_string(cycle.rounds())});
  if (cycle.stage() == v1::STAGE_SETTLED) {
    facts.push_back(
        {"Stakers", fmt::format("{} of {} paid, {} tokens in all", cycle.claimed_rows(), cycle.rows(), paid)});
  }
  if (cycle.cleared() && cycle.rows() > 0)
    facts.push_back({"Details", "cleared from the state, since history_blocks have passed"});
  Report report{{{"cycle", cycle.number()},
                 {"height", state.height()},
                 {"stage", words(cycle.stage())},
                 {"deadline", cycle.deadline()},
                 {"scoring", cycle.parameters().scoring() == v1::SCORING_PAPER ? "paper" : "held-out"},
                 {"voters", cycle.rows()},
                 {"relations", cycle.columns()},
                 {"votes", cycle.votes()},
                 {"total_stake", Amount{cycle.total_stake()}.text()},
                 {"lambda", lambda},
                 {"rounds", cycle.rounds()},
                 {"voters_paid", cycle.claimed_rows()},
                 {"paid_to_stakers", paid},
                 {"cleared", cycle.cleared()}},
                table(facts)};
  if (cycle.stage() == v1::STAGE_SETTLED) report.json["winning_bid"] = cycle.winning_bid();
  if (cycle.stage() == v1::STAGE_UNPAID) report.json["unpaid_because"] = cycle.unpaid_because();
  report_bids(state, report);
  report_committees(state, report);

  boost::json::array disputes;
  if (!state.disputes().empty()) report.text += "\n";
  for (const v1::Dispute& dispute : state.disputes()) {
    disputes.emplace_back(dispute_json(cycle.number(), dispute));
    report.text += fmt::format("Dispute {}: {}\n", dispute.number(), dispute_summary(dispute, short_address));
  }
  boost::json::array payments;
  for (const v1::Payment& payment : state.payments()) payments.emplace_back(payment_json(payment));
  if (!payments.empty()) report.text += "\n" + payments_table(state, short_address);
  report.json.insert({{"disputes", disputes}, {"payments", payments}});
  return report;
}

}  // namespace crosscheck::cli
