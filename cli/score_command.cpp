#include "cli/score_command.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "core/item.h"
#include "credibility/score_list.h"
#include "credibility/steps.h"
#include "crosscheck/v1/credibility.pb.h"
#include "lab/scores/score_file.h"

namespace crosscheck::cli {
namespace {

struct ScoreOptions : SigningOptions {
  std::string item;
  std::string value;
};

/// Nothing for "none".
Result<std::optional<uint32_t>> parse_given_score(std::string_view text) {
  if (text == "none") return std::nullopt;
  const auto score = lab::parse_score(text);
  CROSSCHECK_TRY(score);
  return credibility::to_millionths(*score);
}

Result<v1::ScoreList> fetch_own_list(client::NodeApi& node, credibility::Notary& notary) {
  v1::GetScoresRequest request;
  request.set_annotator(notary.account().value().str());
  const auto answer = node.call(request);
  CROSSCHECK_TRY(answer);
  // Signing whatever came back would let a node put scores in this account's name.
  if (answer->has_list() &&
      (answer->list().head().annotator() != request.annotator() || !credibility::check_list(answer->list(), notary))) {
    return reject(Code::bad_proof, "the node gave a list of scores that this key never signed: use another node");
  }
  return answer->list();
}

Result<Report> give_score(const ScoreOptions& options) {
  const auto item = parse_item_id(options.item);
  CROSSCHECK_TRY(item);
  const auto value = parse_given_score(options.value);
  CROSSCHECK_TRY(value);
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  credibility::KeyNotary notary(signing->chain.chain_id(), signing->key);
  const auto held = fetch_own_list(*signing->node, notary);
  CROSSCHECK_TRY(held);

  credibility::Scores scores = credibility::scores_of(*held);
  scores.erase(*item);
  if (*value) scores[*item] = **value;
  const uint64_t sequence = held->head().sequence() + 1;
  v1::PutScoresRequest request;
  *request.mutable_list() = credibility::sign_list(scores, sequence, notary);
  const auto put = signing->node->call(request);
  CROSSCHECK_TRY(put);

  const bool counts = credibility::is_counted(scores.size(), {});
  const std::string wait = duration_text(std::chrono::milliseconds(put->counts_in_ms()));
  Report report{{{"item", to_text(*item)},
                 {"score", nullptr},
                 {"scores", scores.size()},
                 {"sequence", sequence},
                 {"counts", counts}},
                *value ? "Scored. " : "Withdrew the score. "};
  if (*value) report.json["score"] = credibility::to_fraction(**value);
  report.text += counts || scores.empty() ? fmt::format("The item shows it within about {}.", wait)
                                          : "Your scores count once you have scored two items.";
  return report;
}

}  // namespace

std::string describe_credibility(client::NodeApi& node, const ItemId& item, boost::json::object& json) {
  v1::GetCredibilityRequest request;
  request.set_item(item.str());
  const auto found = node.call(request);
  if (!found) {
    json["credibility"] = nullptr;
    return "not known: " + found.error().detail;
  }
  boost::json::object given{{"score", nullptr}, {"scorers", found->scorers()}, {"epoch", found->epoch()}};
  const double score = credibility::to_fraction(found->millionths());
  if (found->scorers() > 0) given["score"] = score;
  json["credibility"] = std::move(given);
  return found->scorers() == 0 ? "unscored"
                               : fmt::format("{:.2f} of 1, from {}", score, counted(found->scorers(), "score"));
}

void add_score_command(Command program) {
  auto command = program.add(
      {"score", "Say how far you trust an item; it is public, and free", "crosscheck score bafkrei... 0.8"});
  auto& options = with_options<ScoreOptions>(command);
  command.option("id", options.item, "The item's id").required();
  command.option("value", options.value, "From 0 to 1, or none to withdraw your score").required();
  command.run([&options] { return give_score(options); });
}

}  // namespace crosscheck::cli
