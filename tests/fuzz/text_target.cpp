#include "core/address.h"
#include "core/amount.h"
#include "core/item.h"
#include "core/phrase.h"
#include "core/text.h"
#include "node/index/words.h"
#include "tests/fuzz/target.h"

namespace crosscheck::fuzz {
namespace {

bool fuzz_address(ByteView text) {
  if (const auto string = Bech32m::parse(text)) {
    invariant(string->text() == lower_case(trim(text)), "a Bech32m string has one spelling");
  }
  const auto address = parse_address(text);
  if (!address) return false;
  invariant(is_public_key(*address), "some key can sign for an address");
  invariant(to_text(*address) == lower_case(trim(text)), "an address has one spelling");
  return true;
}

/// Past the checksum, which a mutation hardly ever keeps.
bool fuzz_address_bytes(ByteView bytes) { return fuzz_address(Bech32m{"xc", split_bits(bytes, 5)}.text()); }

bool fuzz_item_id(ByteView text) {
  const auto item = parse_item_id(text);
  if (item) invariant(to_text(*item) == lower_case(trim(text)), "an item's id has one spelling");
  return item.has_value();
}

bool fuzz_document(ByteView bytes) {
  const auto document = decode_document(bytes);
  if (!document) return false;
  const auto encoded = encode_document(*document);
  invariant(encoded && decode_document(*encoded) == *document, "a document can be written as it was read");
  return true;
}

bool fuzz_link(ByteView text) { return !node::index::words_of_link(text).empty(); }

bool fuzz_phrase(ByteView text) {
  const auto phrase = tidy_phrase(text);
  if (phrase) invariant(tidy_phrase(*phrase) == *phrase, "a tidy phrase stays as it is");
  return phrase.has_value();
}

bool fuzz_amount(ByteView text) {
  const auto amount = Amount::parse(text);
  if (amount) invariant(Amount::parse(amount->text()) == *amount, "an amount can be written as it was read");
  return amount.has_value();
}

bool fuzz_hex(ByteView text) {
  const auto bytes = from_hex(text);
  if (bytes) invariant(to_hex(*bytes) == lower_case(text), "bytes have one spelling in hex");
  return bytes.has_value();
}

bool fuzz_unicode(ByteView text) {
  const std::string shown = printable(text);
  invariant(is_utf8(shown) && printable(shown) == shown, "printable text needs no more escapes");
  invariant(shown.find_first_of("\x1b\r\n") == std::string::npos, "printable text cannot steer a terminal");
  return is_utf8(text);
}

}  // namespace

Target text_target() {
  const Address address = SecretKey::from_public_seed("fuzz").address();
  const Bytes document = encode_document({"Caf\u00e9 \"opens\"", "https://example.org/a", "One\nTwo"}).value();
  const Bytes entropy = sha256("entropy").str();
  return {{"address", {to_text(address)}, fuzz_address},
          {"address bytes", {address.str()}, fuzz_address_bytes},
          {"item id", {to_text(item_id(document))}, fuzz_item_id},
          {"document", {document, R"({"title":"\ud83d\ude00","other":[1.5e3,null,{}]})"}, fuzz_document},
          {"link", {"https://www.example.org/a/../b%20c?utm_source=x&id=1#!/d", "example.org:8080/?q"}, fuzz_link},
          {"phrase", {phrase_of(entropy), "1. " + phrase_of(entropy.substr(16))}, fuzz_phrase},
          {"amount", {"5", ".25", Amount{UINT64_MAX}.text()}, fuzz_amount},
          {"hex", {address.hex()}, fuzz_hex},
          {"unicode", {"\u00a0Caf\u00e9\x1b[0m\u2028"}, fuzz_unicode}};
}

}  // namespace crosscheck::fuzz
