#pragma once

#include "core/hash.h"

namespace crosscheck {

/// A BIP-340 signing key. Its memory is wiped when it goes.
class SecretKey {
 public:
  static SecretKey generate();
  /// Nothing unless these are 32 bytes in the curve's range.
  static std::optional<SecretKey> parse(ByteView secret);
  /// The key that a name stands for. Anyone can derive it: for tests and made-up accounts only.
  static SecretKey from_public_seed(std::string_view seed);

  SecretKey(const SecretKey&) = default;
  SecretKey& operator=(const SecretKey&) = default;
  ~SecretKey();

  const Address& address() const { return address_; }
  ByteView secret() const { return secret_.view(); }

  /// The same digest always gets the same signature, unless `auxiliary` differs.
  Signature sign(const Hash& digest, const Hash& auxiliary = {}) const;

 private:
  SecretKey() = default;

  FixedBytes<struct SecretTag> secret_;
  FixedBytes<struct KeypairTag, 96> keypair_;
  Address address_;
};

bool verify(const Address& signer, ByteView message, const Signature& signature);

inline bool verify(const Address& signer, const Hash& digest, const Signature& signature) {
  return verify(signer, digest.view(), signature);
}

/// Whether some key can sign for this address. Tokens sent to any other would be lost.
bool is_public_key(const Address& address);

}  // namespace crosscheck
