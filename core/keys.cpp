#include "core/keys.h"

#include <secp256k1_extrakeys.h>
#include <secp256k1_schnorrsig.h>
#include <sodium.h>

namespace crosscheck {
namespace {

const secp256k1_context* signing_context() {
  static const secp256k1_context* const context = [] {
    secp256k1_context* made = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    invariant(secp256k1_context_randomize(made, unsigned_data(random_bytes(32))) == 1, "the signer is blinded");
    return made;
  }();
  return context;
}

bool parse_public_key(const Address& address, secp256k1_xonly_pubkey& key) {
  return secp256k1_xonly_pubkey_parse(secp256k1_context_static, &key, address.bytes.data()) == 1;
}

}  // namespace

SecretKey SecretKey::generate() {
  while (true) {
    if (const auto key = parse(random_bytes(32))) return *key;
  }
}

std::optional<SecretKey> SecretKey::parse(ByteView secret) {
  SecretKey key;
  static_assert(sizeof(secp256k1_keypair) == sizeof key.keypair_);
  auto* keypair = reinterpret_cast<secp256k1_keypair*>(&key.keypair_);
  secp256k1_xonly_pubkey public_key;
  if (secret.size() != sizeof key.secret_ ||
      secp256k1_keypair_create(signing_context(), keypair, unsigned_data(secret)) != 1 ||
      secp256k1_keypair_xonly_pub(signing_context(), &public_key, nullptr, keypair) != 1) {
    return std::nullopt;
  }
  secp256k1_xonly_pubkey_serialize(signing_context(), key.address_.bytes.data(), &public_key);
  key.secret_ = decltype(key.secret_)::of(secret);
  return key;
}

SecretKey SecretKey::from_public_seed(std::string_view seed) {
  return parse(Hasher::tagged("crosscheck/public-seed").add(seed).finish().view()).value();
}

SecretKey::~SecretKey() {
  sodium_memzero(&secret_, sizeof secret_);
  sodium_memzero(&keypair_, sizeof keypair_);
}

Signature SecretKey::sign(const Hash& digest, const Hash& auxiliary) const {
  Signature signature;
  invariant(
      secp256k1_schnorrsig_sign32(signing_context(), signature.bytes.data(), digest.bytes.data(),
                                  reinterpret_cast<const secp256k1_keypair*>(&keypair_), auxiliary.bytes.data()) == 1,
      "a valid key signs");
  return signature;
}

bool verify(const Address& signer, ByteView message, const Signature& signature) {
  secp256k1_xonly_pubkey key;
  return parse_public_key(signer, key) &&
         secp256k1_schnorrsig_verify(secp256k1_context_static, signature.bytes.data(), unsigned_data(message),
                                     message.size(), &key) == 1;
}

bool is_public_key(const Address& address) {
  secp256k1_xonly_pubkey key;
  return parse_public_key(address, key);
}

}  // namespace crosscheck
