#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/news_queries.h"
#include "cli/sending_options.h"
#include "client/drafts.h"
#include "core/item.h"
#include "core/text.h"
#include "lab/feed.h"

namespace crosscheck::cli {
namespace {

struct PostOptions : SendingOptions {
  Document document;
  std::filesystem::path feed;
  bool again = false;
};

/// Encoded, each once.
Result<std::vector<Bytes>> documents_to_post(const PostOptions& options) {
  const auto tidy = [](const std::string& text) { return std::string(trim(text)); };
  std::vector<Document> entries{
      {tidy(options.document.title), tidy(options.document.url), tidy(options.document.summary)}};
  if (options.feed.empty() && entries[0].title.empty())
    return reject(Code::malformed, "give the item a --title, or give --feed");
  if (!options.feed.empty()) {
    auto feed = lab::read_feed(options.feed);
    CROSSCHECK_TRY(feed);
    for (const std::string& cause : feed->skipped) progress("Skipping {}", cause);
    entries = std::move(feed->entries);
    if (entries.empty()) return reject(Code::not_found, "{} has no entry to post", options.feed.string());
  }
  std::vector<Bytes> documents;
  std::set<ItemId> seen;
  for (const Document& entry : entries) {
    auto document = encode_document(entry);
    CROSSCHECK_TRY(document);
    if (seen.insert(item_id(*document)).second) documents.push_back(std::move(*document));
  }
  return documents;
}

struct PostPlan {
  /// For each document, the item that stands for it.
  std::vector<v1::Posting> items;
  std::vector<bool> is_new;
  std::vector<Bytes> to_send;
};

/// Two items with one link would split the story's votes, so the earlier stands for both.
Result<PostPlan> plan_posts(client::NodeApi& node, std::span<const Bytes> documents, bool compares_links) {
  if (const Verdict indexed = compares_links ? wait_for_index(node) : Verdict(); !indexed) {
    if (indexed.error().code == Code::unavailable) return std::unexpected(indexed.error());
    progress("Links are not compared with earlier items: {}", indexed.error().detail);
    compares_links = false;
  }
  PostPlan plan;
  std::map<std::string, v1::Posting> by_link;
  for (const Bytes& bytes : documents) {
    const Document document = decode_document(bytes).value();
    v1::Posting& item = plan.items.emplace_back();
    item.set_id(item_id(bytes).str());
    item.set_title(document.title);
    item.set_url(document.url);
    bool is_new = true;
    if (compares_links && !document.url.empty()) {
      v1::FindLinkRequest request;
      request.set_url(document.url);
      const auto found = node.call(request);
      if (!found && found.error().code >= Code::busy) return std::unexpected(found.error());
      if (found) {
        const auto [known, is_first] =
            by_link.emplace(found->normalised(), found->has_story() ? found->story().item() : item);
        is_new = is_first && !found->has_story();
        item = known->second;
      }
    }
    plan.is_new.push_back(is_new);
    if (is_new) plan.to_send.push_back(bytes);
  }
  return plan;
}

Result<Report> post_items(const PostOptions& options) {
  const auto documents = documents_to_post(options);
  CROSSCHECK_TRY(documents);
  if (options.holds_back()) {
    auto report = options.hold_back([&](const SecretKey& key) { return client::post_drafts(key, *documents); });
    CROSSCHECK_TRY(report);
    boost::json::array& items = report->json["items"].emplace_array();
    for (const Bytes& bytes : *documents) {
      const Document document = decode_document(bytes).value();
      items.push_back({{"id", to_text(item_id(bytes))}, {"title", document.title}, {"url", document.url}});
    }
    return report;
  }
  const auto signing = options.open();
  CROSSCHECK_TRY(signing);
  const bool has_links = !options.feed.empty() || !options.document.url.empty();
  const auto plan = plan_posts(*signing->node, *documents, has_links && !options.again);
  CROSSCHECK_TRY(plan);

  boost::json::array items;
  std::vector<std::vector<std::string>> rows;
  for (size_t index = 0; index < plan->items.size(); ++index) {
    const v1::Posting& item = plan->items[index];
    items.emplace_back(posting_json(item)).as_object()["existing"] = !plan->is_new[index];
    rows.push_back({plan->is_new[index] ? "Posted" : "Already there", item_text(item.id()), item.title()});
  }
  Report report{{{"tx", nullptr}, {"height", signing->chain.height()}}};
  if (!plan->to_send.empty()) {
    const auto final = signing->send(client::post_drafts(signing->key, plan->to_send));
    CROSSCHECK_TRY(final);
    if (items.size() == 1 && final->receipt.events().empty()) {
      items[0].at("existing") = true;
      rows[0][0] = "Already there";
    }
    report = final_report(*final, "");
    report.text.erase(0, 1);
  }
  report.text.insert(0, table(rows));
  if (plan->to_send.size() < items.size()) {
    report.text +=
        "A link that is already there keeps its item, so that its votes stay together. --again posts it anyway.\n";
  }
  report.json["items"] = items;
  return report;
}

}  // namespace

void add_post_command(Command program) {
  auto post = program.add({"post", "Post a news item, or every entry of a feed",
                           "crosscheck post --title \"Harbour bridge reopens\" --url https://example.org/bridge\n"
                           "crosscheck post --feed news.rss"});
  auto& options = with_options<PostOptions>(post);
  const Option title = post.option("--title", options.document.title, "Its headline");
  const Option url = post.option("--url", options.document.url, "A link to the story");
  const Option summary =
      post.option("--summary", options.document.summary, "A few sentences; the whole item takes at most 8 KiB");
  post.option("--feed", options.feed, "An RSS, Atom or JSON Feed file")
      .value_name("FILE")
      .excludes(title)
      .excludes(url)
      .excludes(summary);
  post.flag("--again", options.again, "Post it even if an item has its link already");
  post.run([&options] { return post_items(options); });
}

}  // namespace crosscheck::cli
