#include "node/index/feed.h"

#include <boost/url/parse_query.hpp>
#include <fmt/chrono.h>
#include <pugixml.hpp>

#include <sstream>

#include "core/address.h"
#include "core/text.h"
#include "node/api/encoding.h"
#include "node/index/answers.h"

namespace crosscheck::node::index {
namespace {

constexpr uint32_t feed_entries = 50;

/// XML cannot hold control codes, U+FFFE or U+FFFF, even escaped.
std::string xml_text(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  text = printable(text);
  for (const std::string_view banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (size_t place = 0; (place = text.find(banned, place)) != std::string::npos;) {
      text.replace(place, banned.size(), "\ufffd");
    }
  }
  return text;
}

void add_element(pugi::xml_node parent, const char* name, const std::string& text) {
  parent.append_child(name).text() = xml_text(text).c_str();
}

void add_link(pugi::xml_node parent, const char* relation, const std::string& target) {
  pugi::xml_node link = parent.append_child("link");
  link.append_attribute("rel") = relation;
  link.append_attribute("href") = xml_text(target).c_str();
}

std::string atom_time(int64_t time_ms) { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time_t{time_ms / 1000})); }

/// Atom's titles and summaries are plain text unless they say otherwise.
void add_entry(pugi::xml_node feed, const v1::Story& story, const std::string& origin, int64_t time_ms) {
  const v1::Posting& item = story.item();
  const v1::EvidenceCounts& counts = story.evidence();
  const std::string id = to_text(ItemId::of(item.id()));
  pugi::xml_node entry = feed.append_child("entry");
  add_element(entry, "id", "ipfs://" + id);
  add_element(entry, "title", item.title());
  add_element(entry, "updated", atom_time(time_ms));
  add_element(entry.append_child("author"), "name", to_text(Address::of(item.poster())));
  add_link(entry, "alternate", fmt::format("{}/item/{}", origin, id));
  if (!item.url().empty()) add_link(entry, "related", item.url());
  add_element(entry, "summary",
              fmt::format("Evidence: {} supporting, {} opposing, {} neutral, {} contested.{}{}", counts.supports(),
                          counts.opposes(), counts.neutral(), counts.contested(), item.summary().empty() ? "" : " ",
                          item.summary()));
}

Result<v1::StoryOrder> feed_order(std::string_view query) {
  v1::StoryOrder order = v1::STORY_ORDER_NEW;
  const auto parameters = boost::urls::parse_query(query);
  if (!parameters || !parameters->contains("order")) return order;
  const std::string asked = (*parameters->find("order")).value.decode();
  for (const auto known : {order, v1::STORY_ORDER_EVIDENCE, v1::STORY_ORDER_AGREED, v1::STORY_ORDER_CONTESTED}) {
    if (words(known) == asked) return known;
  }
  return reject(Code::malformed, "order must be new, evidence, agreed or contested");
}

Result<std::string> feed_body(Index& index, const PageRequest& request) {
  if (request.path != feed_path) return reject(Code::not_found, "the feed is at {}", feed_path);
  const auto order = feed_order(request.query);
  CROSSCHECK_TRY(order);
  v1::ListStoriesRequest listing;
  listing.set_order(*order);
  listing.set_limit(feed_entries);
  const auto front = answer(index, listing);
  CROSSCHECK_TRY(front);
  // An entry must have a time. The genesis is never pruned, and unlike the clock it does not make old entries new.
  const v1::Header genesis = index.store().block_summary({}).value_or(v1::BlockSummary()).header();
  const auto time_of = [&](const v1::Story& story) { return std::max(story.item().time_ms(), genesis.time_ms()); };
  int64_t updated_ms = genesis.time_ms();
  for (const v1::Story& story : front->stories()) updated_ms = std::max(updated_ms, time_of(story));

  pugi::xml_document document;
  pugi::xml_node feed = document.append_child("feed");
  feed.append_attribute("xmlns") = "http://www.w3.org/2005/Atom";
  const std::string self =
      fmt::format("{}{}{}", request.origin, feed_path, *order == v1::STORY_ORDER_NEW ? "" : "?order=" + words(*order));
  add_element(feed, "id", self);
  add_element(feed, "title", fmt::format("Crosscheck: {}", words(*order)));
  add_element(feed, "updated", atom_time(updated_ms));
  add_link(feed, "self", self);
  add_link(feed, "alternate", request.origin + '/');
  for (const v1::Story& story : front->stories()) add_entry(feed, story, request.origin, time_of(story));
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace

Page front_page_feed(Index& index, const PageRequest& request) {
  auto body = feed_body(index, request);
  if (!body) return {.status = wire_status(body.error().code).http, .body = body.error().detail + '\n'};
  const std::string tag = fmt::format("\"{}\"", sha256(*body).hex().substr(0, 32));
  const bool is_known = request.header("if-none-match").contains(tag);
  return {.status = is_known ? 304U : 200U,
          .content_type = "application/atom+xml; charset=utf-8",
          .headers = {{"ETag", tag}, {"Cache-Control", "no-cache"}, {"Content-Security-Policy", "default-src 'none'"}},
          .body = is_known ? "" : std::move(*body)};
}

}  // namespace crosscheck::node::index
