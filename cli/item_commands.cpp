#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "client/drafts.h"
#include "core/address.h"
#include "core/item.h"
#include "core/text.h"

namespace crosscheck::cli {
namespace {

struct PostOptions : SigningOptions {
  Document document;
};

Result<Report> post_item(const PostOptions& options) {
  const auto tidy = [](const std::string& text) { return std::string(trim(text)); };
  const auto bytes =
      encode_document({tidy(options.document.title), tidy(options.document.url), tidy(options.document.summary)});
  CROSSCHECK_TRY(bytes);
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const auto final = signing->send(client::post_drafts(signing->key, {&*bytes, 1}));
  CROSSCHECK_TRY(final);

  const std::string id = to_text(item_id(*bytes));
  const Document posted = decode_document(*bytes).value();
  const bool is_new = !final->receipt.events().empty();
  Report report = final_report(*final, fmt::format("{} {}", is_new ? "Posted" : "The chain already had", id));
  report.json["items"].emplace_array().push_back({{"id", id}, {"title", posted.title}, {"url", posted.url}});
  return report;
}

struct ItemOptions : NodeOptions {
  std::string id;
  bool raw = false;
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
                table(rows)};
  if (options.raw) report.json["document"] = answer->document();
  return report;
}

}  // namespace

void add_item_commands(Command program) {
  auto post = program.add({"post", "Post a news item",
                           "crosscheck post --title \"Harbour bridge reopens\" --url https://example.org/bridge"});
  auto& posting = with_options<PostOptions>(post);
  post.option("--title", posting.document.title, "Its headline").required();
  post.option("--url", posting.document.url, "A link to the story");
  post.option("--summary", posting.document.summary, "A few sentences; the whole item takes at most 8 KiB");
  post.run([&posting] { return post_item(posting); });

  auto item = program.add({"item", "Show an item", "crosscheck item bafkrei..."});
  auto& asking = with_options<ItemOptions>(item);
  item.option("id", asking.id, "As `post` gave it").required();
  item.flag("--raw", asking.raw, "Print the document's exact bytes, whose hash the id is");
  item.run([&asking] { return show_item(asking); });
}

}  // namespace crosscheck::cli
