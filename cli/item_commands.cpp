#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/options.h"
#include "cli/score_command.h"
#include "core/address.h"
#include "core/item.h"

namespace crosscheck::cli {
namespace {

/// Adds the relations that bear on the item, side by side. The item is worth showing without them.
void add_evidence(client::NodeApi& node, const ItemId& item, uint32_t limit, Report& report) {
  v1::GetStoryRequest request;
  request.set_item(item.str());
  request.set_limit(limit);
  const Verdict indexed = wait_for_index(node);
  const auto story = indexed ? node.call(request) : std::unexpected(indexed.error());
  if (!story) {
    report.json["evidence"] = nullptr;
    return progress("The node cannot show its evidence: {}", story.error().detail);
  }
  boost::json::object evidence;
  for (const auto& [name, side] : {std::pair<const char*, const v1::EvidencePage*>{"supporting", &story->supporting()},
                                   {"opposing", &story->opposing()},
                                   {"contested", &story->contested()},
                                   {"neutral", &story->neutral()}}) {
    boost::json::array items;
    std::vector<std::vector<std::string>> rows;
    for (const v1::Neighbour& neighbour : side->neighbours()) {
      const v1::VoteTally& tally = neighbour.assessment().tally();
      boost::json::object json = posting_json(neighbour.item());
      json.insert({{"supports", tally.supports()},
                   {"neutral", tally.neutral()},
                   {"opposes", tally.opposes()},
                   {"verdict", words(neighbour.assessment().verdict())},
                   {"reason", neighbour.assessment().reason()}});
      items.emplace_back(std::move(json));
      rows.push_back({"", neighbour.item().title()});
      rows.push_back({"", fmt::format("  {}  {} for, {} neutral, {} against", item_text(neighbour.item().id()),
                                      tally.supports(), tally.neutral(), tally.opposes())});
    }
    evidence[name] = {{"total", side->total()}, {"items", items}};
    if (!items.empty())
      report.text += fmt::format("\nEvidence, {} ({} of {})\n{}", name, items.size(), side->total(), table(rows));
  }
  if (story->story().evidence().votes() == 0)
    report.text += "\nNo evidence yet. `crosscheck vote` relates it to another item.\n";
  report.json["evidence"] = evidence;
}

struct ItemOptions : NodeOptions {
  std::string id;
  bool raw = false;
  uint32_t limit = 10;
};

Result<Report> show_item(const ItemOptions& options) {
  const auto id = parse_item_id(options.id);
  CROSSCHECK_TRY(id);
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  v1::GetItemRequest request;
  request.set_id(id->str());
  const auto answer = (*node)->call(request);
  CROSSCHECK_TRY(answer);
  if (answer->document().empty()) {
    return reject(Code::not_found, "the item is on the chain, but this node does not hold its text: try another node");
  }
  const auto poster = Address::parse(answer->item().poster());
  if (!poster || item_id(answer->document()) != *id) {
    return reject(Code::bad_proof, "the node's answer does not match the item's id: use another node");
  }
  if (options.raw && !is_json_output()) {
    CROSSCHECK_TRY(print_raw(answer->document()));
    return Report{};
  }

  const auto document = decode_document(answer->document());
  CROSSCHECK_TRY(document);
  std::vector<std::vector<std::string>> rows{{"Title", document->title}};
  if (!document->url.empty()) rows.push_back({"Link", document->url});
  if (!document->summary.empty()) rows.push_back({"Summary", document->summary});
  rows.push_back({"Posted", fmt::format("in block {}, by {}", answer->item().height(), to_text(*poster))});
  Report report{{{"id", to_text(*id)},
                 {"title", document->title},
                 {"url", document->url},
                 {"summary", document->summary},
                 {"poster", to_text(*poster)},
                 {"height", answer->item().height()}},
                ""};
  rows.push_back({"Credibility", describe_credibility(**node, *id, report.json)});
  report.text = table(rows);
  if (options.raw) report.json["document"] = answer->document();
  add_evidence(**node, *id, options.limit, report);
  return report;
}

}  // namespace

void add_item_commands(Command program) {
  auto item = program.add({"item", "Show an item, with the evidence for and against it", "crosscheck item bafkrei..."});
  auto& asking = with_options<ItemOptions>(item);
  item.option("id", asking.id, "As `post` gave it").required();
  item.flag("--raw", asking.raw, "Print the document's exact bytes, whose hash the id is");
  item.number("--limit", asking.limit, "How much evidence on each side, the most voted first", 1, 50);
  item.run([&asking] { return show_item(asking); });
}

}  // namespace crosscheck::cli
