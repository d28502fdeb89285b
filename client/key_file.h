#pragma once

#include "core/keys.h"

namespace crosscheck::client {

/// One key as it lies on disk, in the clear or sealed under a passphrase.
struct KeyFile {
  /// Argon2id turns the passphrase into a key for XChaCha20-Poly1305, which also covers the address.
  struct Seal {
    uint64_t passes = 0;
    uint64_t memory_bytes = 0;
    Bytes salt;
    Bytes nonce;
  };

  Address address;
  std::optional<Seal> seal;
  /// Ciphertext, if there is a seal.
  Bytes secret;

  static Result<KeyFile> of(const SecretKey& key, const std::optional<std::string>& passphrase);
  /// Code::wrong_secret means a wrong passphrase.
  Result<SecretKey> open(std::string_view passphrase) const;

  static Result<KeyFile> parse(std::string_view json);
  std::string json() const;
};

}  // namespace crosscheck::client
