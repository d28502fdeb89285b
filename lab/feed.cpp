#include "lab/feed.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/parse.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <iconv.h>
#include <pugixml.hpp>

#include <sstream>

#include "core/byte_order_mark.h"
#include "core/files.h"
#include "core/text.h"
#include "lab/html_text.h"

namespace crosscheck::lab {
namespace {

constexpr size_t max_feed_bytes = size_t{64} << 20U;
constexpr size_t max_summary_bytes = 600;
/// For an entry that has no title, as on a microblog.
constexpr size_t borrowed_title_bytes = 120;

std::string single_spaced(std::string_view text) {
  std::string spaced;
  for (const char letter : boost::algorithm::replace_all_copy(std::string(trim(text)), "\u00a0", " ")) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
    if (!is_space || !spaced.ends_with(' ')) spaced += is_space ? ' ' : letter;
  }
  return spaced;
}

/// Cut at a space if one is near, and never within a character.
std::string shortened(const std::string& text, size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  size_t end = text.rfind(' ', most_bytes);
  if (end == std::string::npos || end < most_bytes / 2) end = most_bytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;
  return text.substr(0, end) + "…";
}

/// `link` as it stands, unless it is relative and `base` is not.
std::string resolved_link(std::string_view link, std::string_view base) {
  const auto reference = boost::urls::parse_uri_reference(trim(link));
  const auto origin = boost::urls::parse_uri(trim(base));
  boost::urls::url whole;
  if (!trim(link).empty() && reference && !reference->has_scheme() && origin &&
      boost::urls::resolve(*origin, *reference, whole)) {
    return std::string(whole.data(), whole.size());
  }
  return boost::algorithm::replace_all_copy(std::string(trim(link)), " ", "%20");
}

void add_entry(Feed& feed, std::string_view title, std::string link, std::string_view summary) {
  Document entry{single_spaced(title), std::move(link), single_spaced(summary)};
  if (entry.title.empty()) entry.title = shortened(entry.summary, borrowed_title_bytes);
  entry.summary = entry.summary == entry.title ? "" : shortened(entry.summary, max_summary_bytes);
  if (const auto encoded = encode_document(entry); !encoded) {
    feed.skipped.push_back(
        fmt::format("entry {}: {}", feed.entries.size() + feed.skipped.size() + 1, encoded.error().detail));
  } else {
    feed.entries.push_back(std::move(entry));
  }
}

Result<Feed> parse_json_feed(std::string_view text) {
  boost::json::error_code fault;
  const boost::json::value root = boost::json::parse(text, fault, {}, {.max_depth = 64, .allow_trailing_commas = true});
  if (fault) return reject(Code::malformed, "it is not sound JSON ({}): fetch the feed again", fault.message());
  const boost::json::value* items = root.is_object() ? root.get_object().if_contains("items") : nullptr;
  if (items == nullptr || !items->is_array()) {
    return reject(Code::malformed, "it is JSON, but has no list of `items` as a JSON Feed does");
  }
  const auto field = [](const boost::json::value& object, std::string_view name) -> std::string {
    const boost::json::value* value = object.is_object() ? object.get_object().if_contains(name) : nullptr;
    return value != nullptr && value->is_string() ? std::string(trim(value->get_string())) : "";
  };
  Feed feed;
  for (const boost::json::value& item : items->get_array()) {
    std::string summary = field(item, "summary");
    if (summary.empty()) summary = field(item, "content_text");
    if (summary.empty()) summary = html_text(field(item, "content_html"));
    const std::string link = field(item, "url").empty() ? field(item, "external_url") : field(item, "url");
    add_entry(feed, field(item, "title"), resolved_link(link, field(root, "home_page_url")), summary);
  }
  return feed;
}

/// All the text of an element, which may be in several pieces. Markup within it is kept.
std::string inner_text(const pugi::xml_node& element) {
  std::ostringstream text;
  for (const pugi::xml_node& part : element.children()) {
    if (part.type() == pugi::node_element) {
      part.print(text, "", pugi::format_raw);
    } else {
      text << part.value();
    }
  }
  return text.str();
}

/// Atom says whether a text is HTML.
std::string atom_text(const pugi::xml_node& element) {
  const std::string_view type = element.attribute("type").value();
  return type.contains("html") ? html_text(inner_text(element)) : inner_text(element);
}

/// RSS does not say whether a title is HTML. "Why <b> is bad" is not; one with a closing tag or an entity is.
std::string rss_title(const pugi::xml_node& element) {
  const std::string text = inner_text(element);
  const bool has_entity = text.find(';', std::min(text.find('&'), text.size())) != std::string::npos;
  return text.contains("</") || has_entity ? html_text(text) : text;
}

std::string atom_link(const pugi::xml_node& owner, const std::string& prefix, std::string base) {
  if (const auto own = owner.attribute("xml:base")) base = resolved_link(own.value(), base);
  const std::string name = prefix + "link";
  for (const pugi::xml_node& link : owner.children(name.c_str())) {
    if (std::string_view(link.attribute("rel").as_string("alternate")) != "alternate") continue;
    return resolved_link(link.attribute("href").value(), base);
  }
  return "";
}

Feed read_atom(const pugi::xml_node& root, const std::string& prefix) {
  const auto child = [&](const pugi::xml_node& node, const char* name) { return node.child((prefix + name).c_str()); };
  const std::string base = root.attribute("xml:base").as_string(atom_link(root, prefix, "").c_str());
  Feed feed;
  const std::string name = prefix + "entry";
  for (const pugi::xml_node& entry : root.children(name.c_str())) {
    std::string summary = atom_text(child(entry, "summary"));
    if (trim(summary).empty()) summary = atom_text(child(entry, "content"));
    add_entry(feed, atom_text(child(entry, "title")), atom_link(entry, prefix, base), summary);
  }
  return feed;
}

Feed read_rss(const pugi::xml_node& root) {
  const pugi::xml_node channel = root.child("channel");
  const std::string base = inner_text(channel.child("link"));
  Feed feed;
  // RSS 1.0 has its items beside the channel.
  for (const pugi::xml_node& item : (channel.child("item").empty() ? root : channel).children("item")) {
    std::string link = inner_text(item.child("link"));
    const std::string guid = inner_text(item.child("guid"));
    if (trim(link).empty() && trim(guid).starts_with("http") &&
        item.child("guid").attribute("isPermaLink").as_bool(true)) {
      link = guid;
    }
    std::string summary = html_text(inner_text(item.child("description")));
    if (trim(summary).empty()) summary = html_text(inner_text(item.child("content:encoded")));
    add_entry(feed, rss_title(item.child("title")), resolved_link(link, base), summary);
  }
  return feed;
}

Result<std::string> converted_to_utf8(std::string bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return reject(Code::malformed, "its encoding {:?} is unknown: save it as UTF-8", encoding);
  }
  std::string text(bytes.size() * 4, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    return reject(Code::malformed, "byte {} is not {} text: save it as UTF-8", bytes.size() - in_left + 1, encoding);
  }
  text.resize(text.size() - out_left);
  return text;
}

/// What a byte-order mark or the XML declaration names.
std::string declared_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  pugi::xml_document head;
  const std::string_view start = bytes.substr(0, bytes.find('>') + 1);
  head.load_buffer(start.data(), start.size(), pugi::parse_declaration | pugi::parse_fragment, pugi::encoding_utf8);
  const std::string name = head.child("xml").attribute("encoding").as_string("UTF-8");
  // As in browsers: pages that say Latin-1 use Windows' curly quotes.
  return lower_case(name) == "iso-8859-1" ? "windows-1252" : name;
}

Result<Feed> parse_utf8_feed(std::string_view text) {
  text = without_byte_order_mark(text);
  if (trim(text).empty()) return reject(Code::malformed, "it is empty: fetch the feed again");
  if (trim(text).starts_with('{')) return parse_json_feed(text);
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  const pugi::xml_node root = document.document_element();
  const std::string name = root.name();
  const std::string prefix = name.substr(0, name.find(':') + 1);
  const std::string kind = name.substr(prefix.size());
  if (kind != "feed" && kind != "rss" && kind != "RDF") {
    return reject(Code::malformed, "it is not RSS, Atom or JSON Feed: save the feed itself, and not its web page");
  }
  if (!parsed) {
    return reject(Code::malformed, "line {} is not sound XML ({}): fetch the feed again",
                  std::ranges::count(text.substr(0, parsed.offset), '\n') + 1, parsed.description());
  }
  return kind == "feed" ? read_atom(root, prefix) : read_rss(root);
}

}  // namespace

Result<Feed> parse_feed(std::string_view bytes) {
  // An editor that saves a feed as UTF-8 leaves its old declaration in place.
  if (is_utf8(bytes)) return parse_utf8_feed(bytes);
  const auto text = converted_to_utf8(std::string(bytes), declared_encoding(bytes));
  CROSSCHECK_TRY(text);
  return parse_utf8_feed(*text);
}

Result<Feed> read_feed(const std::filesystem::path& file) {
  const auto bytes = read_file(file, max_feed_bytes);
  CROSSCHECK_TRY(bytes);
  auto feed = parse_feed(*bytes);
  if (!feed) return reject(feed.error().code, "{}: {}", file.string(), feed.error().detail);
  return feed;
}

}  // namespace crosscheck::lab
