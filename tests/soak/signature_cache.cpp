// The simulator is linked with --wrap for these three functions, so that its nodes share their signature work and the
// code under test stays as it ships. Any signature that was not made here still goes to the library.

#include <secp256k1_schnorrsig.h>

#include <unordered_map>
#include <unordered_set>

#include "core/keys.h"

namespace {

using crosscheck::Bytes;
using crosscheck::ByteView;

ByteView raw_bytes(const void* data, size_t size_bytes) { return {static_cast<const char*>(data), size_bytes}; }

Bytes signature_entry(const unsigned char* signature, const unsigned char* message, size_t message_bytes,
                      const secp256k1_xonly_pubkey& key) {
  return Bytes(raw_bytes(signature, 64)).append(raw_bytes(&key, sizeof key)).append(raw_bytes(message, message_bytes));
}

std::unordered_set<Bytes>& signatures_made() {
  static std::unordered_set<Bytes> made;
  return made;
}

}  // namespace

extern "C" {

decltype(secp256k1_schnorrsig_sign32) __real_secp256k1_schnorrsig_sign32;
decltype(secp256k1_schnorrsig_verify) __real_secp256k1_schnorrsig_verify;
decltype(secp256k1_xonly_pubkey_parse) __real_secp256k1_xonly_pubkey_parse;

int __wrap_secp256k1_schnorrsig_sign32(const secp256k1_context* context, unsigned char* signature,
                                       const unsigned char* digest, const secp256k1_keypair* keypair,
                                       const unsigned char* auxiliary) {
  constexpr size_t most_remembered = 50'000;
  secp256k1_xonly_pubkey key;
  if (__real_secp256k1_schnorrsig_sign32(context, signature, digest, keypair, auxiliary) != 1 ||
      secp256k1_keypair_xonly_pub(context, &key, nullptr, keypair) != 1) {
    return 0;
  }
  if (signatures_made().size() == most_remembered) signatures_made().clear();
  signatures_made().insert(signature_entry(signature, digest, 32, key));
  return 1;
}

int __wrap_secp256k1_schnorrsig_verify(const secp256k1_context* context, const unsigned char* signature,
                                       const unsigned char* message, size_t message_bytes,
                                       const secp256k1_xonly_pubkey* key) {
  if (signatures_made().contains(signature_entry(signature, message, message_bytes, *key))) return 1;
  return __real_secp256k1_schnorrsig_verify(context, signature, message, message_bytes, key);
}

int __wrap_secp256k1_xonly_pubkey_parse(const secp256k1_context* context, secp256k1_xonly_pubkey* key,
                                        const unsigned char* bytes) {
  static std::unordered_map<crosscheck::Address, secp256k1_xonly_pubkey> parsed;
  const auto address = crosscheck::Address::of(raw_bytes(bytes, 32));
  if (const auto found = parsed.find(address); found != parsed.end()) {
    *key = found->second;
    return 1;
  }
  if (__real_secp256k1_xonly_pubkey_parse(context, key, bytes) != 1) return 0;
  parsed.emplace(address, *key);
  return 1;
}
}
