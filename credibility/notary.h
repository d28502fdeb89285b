#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/keys.h"

namespace crosscheck::credibility {

/// Signs for one account, and checks anyone's signatures.
class Notary {
 public:
  virtual ~Notary() = default;

  /// Nothing if it only checks.
  virtual std::optional<Address> account() const = 0;
  virtual Signature sign(const Hash& digest) const = 0;
  /// The first and last may be of any length.
  virtual bool verify(ByteView signer, const Hash& digest, ByteView signature) = 0;
};

/// BIP-340, for one chain. It remembers what it has checked, since one standing comes with each of a list's scores.
class KeyNotary final : public Notary {
 public:
  KeyNotary(std::string_view chain_id, std::optional<SecretKey> key);

  std::optional<Address> account() const override;
  Signature sign(const Hash& digest) const override;
  bool verify(ByteView signer, const Hash& digest, ByteView signature) override;

 private:
  Hash on_chain(const Hash& digest) const { return Hasher(chain_).add(digest).finish(); }

  Hasher chain_;
  std::optional<SecretKey> key_;
  boost::unordered_flat_set<Hash> checked_;
};

}  // namespace crosscheck::credibility
