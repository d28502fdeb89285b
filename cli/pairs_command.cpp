#include <iostream>

#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/options.h"
#include "cli/voter_standing.h"
#include "client/drafts.h"
#include "client/queries.h"
#include "contracts/scoring/rules.h"
#include "core/text.h"
#include "lab/vote_cell.h"

namespace crosscheck::cli {
namespace {

struct PairsOptions : AccountOptions {
  uint32_t limit = 15;
  bool earlier = false;
  bool vote = false;
};

Result<v1::ListOpenPairsResponse> open_pairs(client::NodeApi& node, const PairsOptions& options, const Address& owner) {
  CROSSCHECK_TRY(wait_for_index(node));
  v1::ListOpenPairsRequest request;
  request.set_account(owner.str());
  request.set_limit(options.limit);
  request.set_include_earlier(options.earlier);
  return node.call(request);
}

constexpr std::string_view no_pairs_advice =
    "nobody has voted in this cycle on a pair that you have not: try --earlier, or post items and vote on them";

Result<Report> list_pairs(const PairsOptions& options) {
  const auto inquiry = options.inquire();
  CROSSCHECK_TRY(inquiry);
  const auto listed = open_pairs(*inquiry->node, options, inquiry->owner);
  CROSSCHECK_TRY(listed);
  boost::json::array pairs;
  std::string text;
  for (const v1::OpenPair& pair : listed->pairs()) {
    pairs.push_back({{"a", posting_json(pair.item_a())}, {"b", posting_json(pair.item_b())}, {"votes", pair.votes()}});
    text += table({{item_text(pair.item_a().id()), pair.item_a().title()},
                   {item_text(pair.item_b().id()), pair.item_b().title()}}) +
            '\n';
  }
  text += pairs.empty() ? fmt::format("None: {}.", no_pairs_advice)
                        : fmt::format("{} of {}. `crosscheck pairs --vote` asks about each in turn.", pairs.size(),
                                      counted(listed->total(), "pair"));
  return Report{{{"cycle", listed->cycle()}, {"total", listed->total()}, {"pairs", pairs}}, text};
}

/// Votes count towards a stake only in the cycle that they land in, and are graded against others' votes of that
/// cycle. So someone who could not finish in this one is better off in the next.
Verdict wait_for_time_to_vote(const Signing& signing, const PairsOptions& options) {
  constexpr uint64_t needed_ms = 75'000;
  const v1::Cycle cycle = running_cycles(signing.chain).back();
  const v1::Parameters& parameters = cycle.parameters();
  const uint64_t needed_blocks =
      std::min<uint64_t>(needed_ms / std::max(1U, parameters.block_interval_ms()), parameters.voting_blocks() / 2);
  const auto account = client::account_of(*signing.node, signing.key.address());
  CROSSCHECK_TRY(account);
  if (account->account().balance() == 0) {
    return reject(Code::unfunded, "votes cost a small fee, and this key has no tokens: try `crosscheck faucet`");
  }
  if (account->votes_this_cycle() == 0 && account->height() + needed_blocks > cycle.deadline()) {
    progress("Cycle {} closes at {}. Waiting for the next, so that you have time to vote and stake.", cycle.number(),
             deadline_text(signing.chain, cycle.deadline()));
    CROSSCHECK_TRY(client::wait_for_height(*signing.node, {cycle.deadline()}));
  }
  // A cycle's first blocks have no votes yet.
  constexpr uint64_t opening_blocks = 30;
  while (true) {
    const auto listed = open_pairs(*signing.node, options, signing.key.address());
    CROSSCHECK_TRY(listed);
    const uint64_t height = listed->index().height();
    const uint64_t start = cycle.deadline() - (height < cycle.deadline() ? parameters.voting_blocks() : 0);
    if (listed->total() >= scoring::min_row_votes || height > start + opening_blocks) return {};
    CROSSCHECK_TRY(client::wait_for_height(*signing.node, {height + 1}));
  }
}

struct PairAnswer {
  /// Nothing for a pair that was skipped.
  std::optional<int> vote;
  bool is_last = false;
};

PairAnswer ask_about_pair() {
  static const std::map<std::string, int> letters{{"s", 1}, {"n", 0}, {"o", -1}};
  while (true) {
    std::cerr << "[s]upports, [n]eutral, [o]pposes, Enter to skip, [d]one: ";
    std::string line;
    if (!std::getline(std::cin, line)) return {std::nullopt, true};
    const std::string word = lower_case(trim(line));
    if (word.empty() || word == "d" || word == "done") return {std::nullopt, !word.empty()};
    if (letters.contains(word)) return {letters.at(word)};
    if (const auto vote = lab::parse_vote(word)) return {*vote};
  }
}

Result<Report> vote_through_pairs(const PairsOptions& options) {
  if (!options.owner.empty()) return reject(Code::malformed, "--vote votes with your key: give --key, and no address");
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  CROSSCHECK_TRY(wait_for_time_to_vote(*signing, options));
  const auto listed = open_pairs(*signing->node, options, signing->key.address());
  CROSSCHECK_TRY(listed);
  if (listed->pairs().empty()) return reject(Code::not_found, "{}", no_pairs_advice);
  auto chain = signing->node->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  progress("Do the two stories support or oppose each other? Your answers are sent together at the end.");
  progress("Cycle {} takes votes and stakes until {}.", chain->voting_cycle(),
           deadline_text(*chain, running_cycles(*chain).back().deadline()));

  std::vector<v1::Vote> votes;
  for (int number = 1; const v1::OpenPair& pair : listed->pairs()) {
    const auto a = ItemId::parse(pair.item_a().id());
    const auto b = ItemId::parse(pair.item_b().id());
    if (!a || !b) return reject(Code::malformed, "the node listed a pair with no ids: use another node");
    print_progress("");
    progress("Pair {} of {}", number++, listed->pairs_size());
    for (const v1::Posting* item : {&pair.item_a(), &pair.item_b()}) {
      progress("  {}{}", item->title(), item->url().empty() ? "" : fmt::format(" <{}>", item->url()));
    }
    const PairAnswer answer = ask_about_pair();
    if (answer.vote) votes.push_back(client::vote_on(*a, *b, *answer.vote));
    if (answer.is_last) break;
  }
  print_progress("");
  if (votes.empty()) return Report{{{"tx", nullptr}, {"height", chain->height()}, {"votes", 0}}, "No votes were cast."};
  const auto final = signing->send(client::ballot_drafts(signing->key, votes));
  CROSSCHECK_TRY(final);
  Report report = final_report(*final, "Cast " + counted(votes.size(), "vote"));
  report.json["votes"] = votes.size();
  chain = signing->node->call(v1::GetChainRequest());
  // The votes stand, whatever becomes of the advice.
  if (const auto standing =
          chain ? voter_standing(*signing->node, *chain, signing->key.address()) : std::unexpected(chain.error())) {
    report.text += table(standing->rows);
  }
  return report;
}

}  // namespace

void add_pairs_command(Command program) {
  auto command = program.add({"pairs", "List the pairs that others voted on this cycle and you have not",
                              "crosscheck pairs\ncrosscheck pairs --vote --key alice"});
  auto& options = with_options<PairsOptions>(command);
  command.flag("--vote", options.vote, "Ask about each in turn, and cast the answers");
  command.number("--limit", options.limit, "How many, the most voted first", 1, 200);
  command.flag("--earlier", options.earlier, "Go on to pairs from earlier cycles");
  command.run([&options] { return options.vote ? vote_through_pairs(options) : list_pairs(options); });
}

}  // namespace crosscheck::cli
