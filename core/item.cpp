#include "core/item.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "core/bit_groups.h"
#include "core/text.h"

namespace crosscheck {
namespace {

constexpr std::string_view base32_alphabet = "abcdefghijklmnopqrstuvwxyz234567";
constexpr char multibase_base32 = 'b';
/// Version 1, the raw codec, sha2-256, 32 bytes.
constexpr ByteView cid_header = "\x01\x55\x12\x20";

constexpr std::array<std::pair<const char*, std::string Document::*>, 3> document_fields{
    {{"title", &Document::title}, {"url", &Document::url}, {"summary", &Document::summary}}};

bool is_web_link(std::string_view url) {
  const size_t host = url.find("://");
  if (host == std::string_view::npos || host + 3 == url.size()) return false;
  const std::string scheme = lower_case(url.substr(0, host));
  return (scheme == "http" || scheme == "https") && !url.contains(' ') && printable(url) == url;
}

Verdict check_document(const Document& document) {
  for (const auto& [name, field] : document_fields) {
    if (!is_utf8(document.*field)) return reject(Code::malformed, "the item's {} is not UTF-8 text", name);
  }
  if (trim(document.title).empty()) return reject(Code::malformed, "the item has no title");
  if (!document.url.empty() && !is_web_link(document.url)) {
    return reject(Code::malformed, "the item's url must begin with https:// or http:// and hold no spaces");
  }
  return {};
}

Verdict check_document_size(ByteView bytes) {
  if (bytes.size() <= max_document_bytes) return {};
  return reject(Code::oversized, "the item is oversized: {} bytes, and the limit is {}; shorten its text", bytes.size(),
                max_document_bytes);
}

}  // namespace

Result<Bytes> encode_document(Document document) {
  const std::string host = document.url.substr(0, document.url.find('/'));
  if (host.contains('.') && !host.contains(':')) document.url.insert(0, "https://");
  CROSSCHECK_TRY(check_document(document));
  boost::json::object object;
  for (const auto& [name, field] : document_fields) {
    if (!(document.*field).empty()) object[name] = document.*field;
  }
  Bytes bytes = boost::json::serialize(object);
  CROSSCHECK_TRY(check_document_size(bytes));
  return bytes;
}

Result<Document> decode_document(ByteView bytes) {
  CROSSCHECK_TRY(check_document_size(bytes));
  boost::json::error_code fault;
  const boost::json::value parsed = boost::json::parse(bytes, fault);
  if (fault || !parsed.is_object()) return reject(Code::malformed, "the item's document is not a JSON object");
  Document document;
  for (const auto& [name, field] : document_fields) {
    const boost::json::value* value = parsed.get_object().if_contains(name);
    if (value == nullptr) continue;
    if (!value->is_string()) return reject(Code::malformed, "the item's {} is not a string", name);
    document.*field = std::string_view(value->get_string());
  }
  CROSSCHECK_TRY(check_document(document));
  return document;
}

std::string to_text(const ItemId& item) {
  return multibase_base32 + spell_groups(split_bits(Bytes(cid_header).append(item.view()), 5), base32_alphabet);
}

Result<ItemId> parse_item_id(std::string_view text) {
  const std::string lowered = lower_case(trim(text));
  const auto groups =
      lowered.starts_with(multibase_base32) ? read_groups(lowered.substr(1), base32_alphabet) : std::nullopt;
  const Bytes cid = groups ? join_bits(*groups, 5).value_or("") : "";
  if (cid.starts_with(cid_header) && cid.size() == cid_header.size() + ItemId::size) {
    return ItemId::of(cid.substr(cid_header.size()));
  }
  return reject(Code::malformed, "{:?} is not an item's id: copy all 59 characters of the bafkrei... that `post` gave",
                text.substr(0, 80));
}

}  // namespace crosscheck
