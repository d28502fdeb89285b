#include "core/phrase.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <secp256k1.h>

#include <algorithm>

#include "core/bit_groups.h"
#include "core/text.h"

namespace crosscheck {
namespace {

constexpr unsigned bits_per_word = 11;
constexpr std::array<std::string_view, 1U << bits_per_word> phrase_words{
#include "bip39_english.inc"
};
static_assert(std::ranges::is_sorted(phrase_words) && phrase_words.back() == "zoo");

/// "XC" in ASCII.
constexpr uint32_t coin_type = 0x5843;

std::vector<std::string_view> words_in(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_of(letters); start != std::string_view::npos;) {
    const size_t end = text.find_first_not_of(letters, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_of(letters, end);
  }
  return words;
}

std::string join_words(std::span<const uint16_t> numbers) {
  std::string phrase;
  for (const uint16_t number : numbers) phrase.append(phrase.empty() ? "" : " ").append(phrase_words.at(number));
  return phrase;
}

Bytes hmac_sha512(ByteView key, ByteView message) {
  std::array<unsigned char, SHA512_DIGEST_LENGTH> digest{};
  invariant(HMAC(EVP_sha512(), key.data(), static_cast<int>(key.size()), unsigned_data(message), message.size(),
                 digest.data(), nullptr) != nullptr,
            "OpenSSL has HMAC-SHA512");
  return Bytes(view_of(std::span(digest)));
}

/// With the sign that an Address leaves out.
Bytes compressed_public_key(const SecretKey& key) {
  const std::shared_ptr<secp256k1_context> context(secp256k1_context_create(SECP256K1_CONTEXT_NONE),
                                                   [](secp256k1_context* made) { secp256k1_context_destroy(made); });
  secp256k1_pubkey point;
  invariant(secp256k1_ec_pubkey_create(context.get(), &point, unsigned_data(key.secret())) == 1, "a key has a point");
  std::array<unsigned char, 33> bytes{};
  size_t length = bytes.size();
  secp256k1_ec_pubkey_serialize(context.get(), bytes.data(), &length, &point, SECP256K1_EC_COMPRESSED);
  return Bytes(view_of(std::span(bytes)));
}

}  // namespace

std::string phrase_of(ByteView entropy) {
  BitGroups numbers = split_bits(Bytes(entropy) + sha256(entropy).view().front(), bits_per_word);
  // Three words for each four bytes, which keeps one bit of the checksum for each.
  numbers.resize(entropy.size() / 4 * 3);
  return join_words(numbers);
}

std::string generate_phrase() { return phrase_of(random_bytes(32)); }

Result<std::string> tidy_phrase(std::string_view pasted) {
  const auto plain = decomposed(pasted);
  if (!plain) return reject(Code::malformed, "the phrase is not UTF-8 text");
  const std::string lowered = lower_case(*plain);
  BitGroups numbers;
  for (const std::string_view word : words_in(lowered)) {
    const auto* const found = std::ranges::lower_bound(phrase_words, word);
    if (found == phrase_words.end() || *found != word) {
      return reject(Code::malformed, "word {} of the phrase is not in BIP-39's English list: check its spelling",
                    numbers.size() + 1);
    }
    numbers.push_back(static_cast<uint16_t>(found - phrase_words.begin()));
  }
  const size_t count = numbers.size();
  if (count < 12 || count > 24 || count % 3 != 0) {
    return reject(Code::malformed, "the phrase has {} words, and needs 12, 15, 18, 21 or 24", count);
  }
  std::string phrase = join_words(numbers);
  // 24 words are a whole number of bytes.
  numbers.resize(24);
  if (phrase_of(join_bits(numbers, bits_per_word).value().substr(0, count / 3 * 4)) != phrase) {
    return reject(Code::malformed, "the phrase's checksum fails: check for a wrong word, or two that changed places");
  }
  return phrase;
}

Bytes seed_of(std::string_view phrase, std::string_view passphrase) {
  constexpr int rounds = 2048;
  const std::string password = decomposed(phrase).value();
  const std::string salt = "mnemonic" + decomposed(passphrase).value();
  std::array<unsigned char, SHA512_DIGEST_LENGTH> seed{};
  invariant(PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), unsigned_data(salt),
                              static_cast<int>(salt.size()), rounds, EVP_sha512(), seed.size(), seed.data()) == 1,
            "OpenSSL has PBKDF2");
  return Bytes(view_of(std::span(seed)));
}

// A digest falls outside the curve's range less than once in 2^127, so neither of these provides for it.
ExtendedKey ExtendedKey::master(ByteView seed) {
  const Bytes digest = hmac_sha512("Bitcoin seed", seed);
  return {SecretKey::parse(digest.substr(0, 32)).value(), Hash::of(digest.substr(32))};
}

ExtendedKey ExtendedKey::child(uint32_t index) const {
  Bytes message = index >= hardened ? Bytes(1, '\0').append(key.secret()) : compressed_public_key(key);
  append_big_endian(message, index);
  const Bytes digest = hmac_sha512(chain_code.view(), message);
  Hash secret = Hash::of(key.secret());
  invariant(secp256k1_ec_seckey_tweak_add(secp256k1_context_static, secret.bytes.data(), unsigned_data(digest)) == 1,
            "a child key is in range");
  return {SecretKey::parse(secret.view()).value(), Hash::of(digest.substr(32))};
}

Result<SecretKey> key_from_phrase(std::string_view pasted) {
  constexpr uint32_t hardened = ExtendedKey::hardened;
  const auto phrase = tidy_phrase(pasted);
  CROSSCHECK_TRY(phrase);
  const ExtendedKey master = ExtendedKey::master(seed_of(*phrase));
  return master.child(hardened + 44).child(hardened + coin_type).child(hardened).child(0).child(0).key;
}

}  // namespace crosscheck
