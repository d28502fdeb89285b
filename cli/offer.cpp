#include "cli/offer.h"

#include "core/address.h"
#include "core/files.h"
#include "node/toml_reader.h"

namespace crosscheck::cli {
namespace {

constexpr size_t max_offer_bytes = size_t{16} << 10U;

constexpr std::string_view offer_template = R"(# A producer's part of a genesis. It holds no secret.
format = {}
draft = "{}"
peer = "{}"
signing_key = "{}"
beacon_commitment = "{}"
operator = "{}"
dev = "{}"
sponsor = "{}"
signature = "{}"
)";

template <class Fixed>
Result<Fixed> parse_fixed_hex(std::string_view text) {
  if (const auto value = Fixed::parse(from_hex(text).value_or(""))) return *value;
  return reject(Code::malformed, "must be {} hex digits", Fixed::size * 2);
}

}  // namespace

Hash Offer::digest_of(const v1::Genesis& draft) {
  return Hasher::tagged("crosscheck/genesis-draft").add(draft.SerializeAsString()).finish();
}

Hash Offer::digest() const {
  return Hasher::tagged("crosscheck/genesis-offer")
      .add(draft)
      .add(keys.signing)
      .add(keys.beacon_commitment)
      .add(keys.runner)
      .add(keys.dev)
      .add(keys.sponsor)
      .add_sized(peer.text())
      .finish();
}

std::string Offer::signed_by(const SecretKey& signing_key) const {
  return fmt::format(offer_template, format_version, draft.hex(), peer.text(), keys.signing.hex(),
                     keys.beacon_commitment.hex(), to_text(keys.runner), to_text(keys.dev), to_text(keys.sponsor),
                     signing_key.sign(digest()).hex());
}

Result<Offer> Offer::read(const std::filesystem::path& file) {
  const auto text = read_file(file, max_offer_bytes);
  CROSSCHECK_TRY(text);
  const auto table = node::TomlReader::parse(*text, file);
  CROSSCHECK_TRY(table);
  const auto format = table->integer("format", 1, INT64_MAX);
  if (!format) return reject(Code::malformed, "{} is not an offer: `genesis offer` makes one", file.string());
  if (*format != format_version) {
    return reject(Code::malformed, "{} has offer format {}, and this program reads format {}: upgrade crosscheck",
                  file.string(), *format, format_version);
  }
  const auto field = [&](std::string_view key, auto parse) {
    table->require(key);
    auto value = table->parsed(key, parse);
    return value.value_or(typename decltype(value)::value_type{});
  };
  Offer offer{field("draft", parse_fixed_hex<Hash>),
              {.signing = field("signing_key", parse_fixed_hex<Address>),
               .beacon_commitment = field("beacon_commitment", parse_fixed_hex<Hash>),
               .runner = field("operator", parse_address),
               .dev = field("dev", parse_address),
               .sponsor = field("sponsor", parse_address)},
              field("peer", node::NamedPeer::parse)};
  const Signature signature = field("signature", parse_fixed_hex<Signature>);
  CROSSCHECK_TRY(table->finish());
  if (!verify(offer.keys.signing, offer.digest(), signature)) {
    return reject(Code::malformed, "{} has changed since it was signed: ask its producer for it again", file.string());
  }
  return offer;
}

}  // namespace crosscheck::cli
