#include <map>
#include <set>

#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/sending_options.h"
#include "cli/verifying.h"
#include "client/drafts.h"
#include "core/item.h"
#include "lab/vote_cell.h"

namespace crosscheck::cli {
namespace {

/// The lesser id first.
using RelationIds = std::pair<ItemId, ItemId>;
using VoteSheet = std::map<RelationIds, int>;

Result<RelationIds> parse_relation(std::string_view a, std::string_view b) {
  const auto first = parse_item_id(a);
  CROSSCHECK_TRY(first);
  const auto second = parse_item_id(b);
  CROSSCHECK_TRY(second);
  if (*first == *second) return reject(Code::malformed, "a relation joins two different items, and these are one");
  return RelationIds(std::minmax(*first, *second));
}

Verdict enter_vote(VoteSheet& sheet, std::string_view a, std::string_view b, std::string_view vote) {
  const auto relation = parse_relation(a, b);
  CROSSCHECK_TRY(relation);
  const auto value = lab::parse_vote(vote);
  CROSSCHECK_TRY(value);
  sheet[*relation] = *value;
  return {};
}

struct VoteOptions : SendingOptions {
  std::string a;
  std::string b;
  std::string vote;
  std::filesystem::path file;
};

Verdict fill_sheet(const VoteOptions& options, VoteSheet& sheet) {
  if (!options.file.empty()) {
    constexpr std::array<lab::Column, 3> columns{{{"item_a"}, {"item_b"}, lab::vote_column}};
    return lab::read_table(options.file, columns, [&](const lab::TableRow& row) {
      return enter_vote(sheet, row.cells[0], row.cells[1], row.cells[2]);
    });
  }
  if (options.vote.empty()) {
    return reject(Code::malformed, "give two items and supports, neutral or opposes, or give --file");
  }
  return enter_vote(sheet, options.a, options.b, options.vote);
}

/// A ballot fails whole and cannot say which of its items is unknown, so each is looked up first.
Verdict check_items_posted(client::NodeApi& node, const VoteSheet& sheet) {
  std::set<ItemId> items;
  for (const auto& [relation, value] : sheet) items.insert({relation.first, relation.second});
  for (const ItemId& item : items) {
    v1::GetItemRequest request;
    request.set_id(item.str());
    const auto answer = node.call(request);
    if (!answer && answer.error().code == Code::not_found) {
      return reject(Code::not_found, "item {} is not on the chain, so no vote was sent: post it first", to_text(item));
    }
    CROSSCHECK_TRY(answer);
  }
  return {};
}

Result<Report> cast_votes(const VoteOptions& options) {
  VoteSheet sheet;
  CROSSCHECK_TRY(fill_sheet(options, sheet));
  std::vector<v1::Vote> votes;
  for (const auto& [relation, value] : sheet) votes.push_back(client::vote_on(relation.first, relation.second, value));
  if (options.holds_back()) {
    return options.hold_back([&](const SecretKey& key) { return client::ballot_drafts(key, votes); });
  }
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  CROSSCHECK_TRY(check_items_posted(*signing->node, sheet));
  const auto ballots = client::ballot_drafts(signing->key, votes);
  const auto final = signing->send(ballots);
  if (!final && ballots.size() > 1) {
    return reject(final.error().code, "{}; some of the votes may stand, and sending the file again is safe",
                  final.error().detail);
  }
  CROSSCHECK_TRY(final);
  Report report = final_report(*final, "Cast " + counted(votes.size(), "vote"));
  report.json["votes"] = votes.size();
  return report;
}

struct RelationOptions : NodeOptions {
  std::string a;
  std::string b;
};

Result<Report> show_relation(const RelationOptions& options, const Verifying& verifying) {
  const auto relation = parse_relation(options.a, options.b);
  CROSSCHECK_TRY(relation);
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  v1::GetRelationRequest request;
  request.set_item_a(relation->first.str());
  request.set_item_b(relation->second.str());
  const auto tally = verifying.ask(options.home, **node, request);
  CROSSCHECK_TRY(tally);
  return Report{{{"supports", tally->supports()},
                 {"neutral", tally->neutral()},
                 {"opposes", tally->opposes()},
                 {"height", tally->height()}},
                table({{"Supports", std::to_string(tally->supports())},
                       {"Neutral", std::to_string(tally->neutral())},
                       {"Opposes", std::to_string(tally->opposes())}})};
}

}  // namespace

void add_vote_commands(Command program) {
  auto vote = program.add({"vote", "Say whether two items support or oppose each other",
                           "crosscheck vote bafkrei... bafkrei... supports\ncrosscheck vote --file votes.csv"});
  auto& voting = with_options<VoteOptions>(vote);
  const Option first = vote.option("a", voting.a, "One item's id");
  vote.option("b", voting.b, "The other's");
  vote.option("vote", voting.vote, "supports, neutral or opposes; it replaces your earlier vote");
  vote.option("--file", voting.file, "A table with the columns item_a, item_b and vote")
      .value_name("FILE")
      .excludes(first);
  vote.run([&voting] { return cast_votes(voting); });

  auto relation =
      program.add({"relation", "Count the votes on two items", "crosscheck relation bafkrei... bafkrei..."});
  auto& asking = with_options<RelationOptions>(relation);
  relation.option("a", asking.a, "One item's id").required();
  relation.option("b", asking.b, "The other's").required();
  auto& verifying = with_options<Verifying>(relation);
  relation.run([&asking, &verifying] { return verifying.marked(show_relation(asking, verifying)); });
}

}  // namespace crosscheck::cli
