#include "client/key_file.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <sodium.h>

#include "core/address.h"
#include "core/text.h"

namespace crosscheck::client {
namespace {

constexpr uint64_t key_file_version = 1;
constexpr size_t sealed_secret_bytes = 32 + crypto_aead_xchacha20poly1305_ietf_ABYTES;
/// What a file may ask of whoever opens it.
constexpr uint64_t max_seal_passes = 16;
constexpr uint64_t max_seal_memory_bytes = crypto_pwhash_MEMLIMIT_SENSITIVE;

template <size_t length>
struct WipedBytes {
  std::array<unsigned char, length> bytes{};
  ~WipedBytes() { sodium_memzero(bytes.data(), length); }
};

using SealKey = WipedBytes<crypto_aead_xchacha20poly1305_ietf_KEYBYTES>;

Verdict derive_seal_key(const KeyFile::Seal& seal, std::string_view passphrase, SealKey& key) {
  // Keyboards differ in how they compose an accented letter.
  const auto password = decomposed(passphrase);
  if (!password) return reject(Code::malformed, "the passphrase is not UTF-8 text");
  invariant(sodium_init() >= 0, "libsodium starts");
  if (crypto_pwhash(key.bytes.data(), key.bytes.size(), password->data(), password->size(), unsigned_data(seal.salt),
                    seal.passes, seal.memory_bytes, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    return reject(Code::unavailable, "the passphrase needs {} MiB of free memory", seal.memory_bytes >> 20U);
  }
  return {};
}

std::unexpected<Error> damaged_key_file() {
  return reject(Code::file_error, "its file is damaged: restore the key from its phrase, under another name");
}

/// Throws if the field is not hex of this length.
Bytes hex_field(const boost::json::value& object, std::string_view name, size_t length) {
  Bytes bytes = from_hex(object.at(name).as_string()).value();
  if (bytes.size() != length) throw std::length_error("a field of a key file");
  return bytes;
}

}  // namespace

Result<KeyFile> KeyFile::of(const SecretKey& key, const std::optional<std::string>& passphrase) {
  if (!passphrase) return KeyFile{key.address(), std::nullopt, Bytes(key.secret())};
  const Seal seal{crypto_pwhash_OPSLIMIT_MODERATE, crypto_pwhash_MEMLIMIT_MODERATE,
                  random_bytes(crypto_pwhash_SALTBYTES), random_bytes(crypto_aead_xchacha20poly1305_ietf_NPUBBYTES)};
  SealKey seal_key;
  CROSSCHECK_TRY(derive_seal_key(seal, *passphrase, seal_key));
  std::array<unsigned char, sealed_secret_bytes> sealed{};
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.data(), nullptr, unsigned_data(key.secret()), key.secret().size(),
                                             key.address().bytes.data(), Address::size, nullptr,
                                             unsigned_data(seal.nonce), seal_key.bytes.data());
  return KeyFile{key.address(), seal, Bytes(view_of(std::span(sealed)))};
}

Result<SecretKey> KeyFile::open(std::string_view passphrase) const {
  WipedBytes<32> opened;
  if (seal) {
    SealKey seal_key;
    CROSSCHECK_TRY(derive_seal_key(*seal, passphrase, seal_key));
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(opened.bytes.data(), nullptr, nullptr, unsigned_data(secret),
                                                   sealed_secret_bytes, address.bytes.data(), Address::size,
                                                   unsigned_data(seal->nonce), seal_key.bytes.data()) != 0) {
      return reject(Code::wrong_secret, "wrong passphrase: try again, or restore the key from its phrase");
    }
  }
  const auto key = SecretKey::parse(seal ? view_of(std::span(opened.bytes)) : ByteView(secret));
  if (!key || key->address() != address) return damaged_key_file();
  return *key;
}

Result<KeyFile> KeyFile::parse(std::string_view json) try {
  const boost::json::value object = boost::json::parse(json);
  if (const auto version = object.at("version").to_number<uint64_t>(); version != key_file_version) {
    return reject(Code::file_error, "its file has version {}, and this program reads version {}: upgrade crosscheck",
                  version, key_file_version);
  }
  KeyFile file{parse_address(object.at("address").as_string()).value()};
  if (const boost::json::value* seal = object.as_object().if_contains("seal")) {
    file.seal = {seal->at("passes").to_number<uint64_t>(), seal->at("memory_bytes").to_number<uint64_t>(),
                 hex_field(*seal, "salt", crypto_pwhash_SALTBYTES),
                 hex_field(*seal, "nonce", crypto_aead_xchacha20poly1305_ietf_NPUBBYTES)};
    if (file.seal->passes < crypto_pwhash_OPSLIMIT_MIN || file.seal->passes > max_seal_passes ||
        file.seal->memory_bytes < crypto_pwhash_MEMLIMIT_MIN || file.seal->memory_bytes > max_seal_memory_bytes) {
      return damaged_key_file();
    }
  }
  file.secret = hex_field(object, "secret", file.seal ? sealed_secret_bytes : 32);
  return file;
} catch (const std::exception&) {
  return damaged_key_file();
}

std::string KeyFile::json() const {
  boost::json::object object{{"version", key_file_version}, {"address", to_text(address)}, {"secret", to_hex(secret)}};
  if (seal) {
    object["seal"] = {{"passes", seal->passes},
                      {"memory_bytes", seal->memory_bytes},
                      {"salt", to_hex(seal->salt)},
                      {"nonce", to_hex(seal->nonce)}};
  }
  return boost::json::serialize(object) + '\n';
}

}  // namespace crosscheck::client
