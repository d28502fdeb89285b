#pragma once

#include <algorithm>

#include "consensus/verification.h"

namespace crosscheck::consensus {

inline constexpr std::string_view test_chain = "test-chain";
inline constexpr Height test_height{7};

inline Hash block_named(std::string_view name) { return sha256(name); }

/// Producers whose keys the test holds.
struct Committee {
  explicit Committee(const std::vector<uint64_t>& powers = {1, 1, 1, 1})
      : keys(sorted_keys(powers.size())), set(set_of(keys, powers)) {}

  Signed sign(ProducerIndex producer, const Statement& statement) const {
    return {statement, producer, keys.at(producer).sign(statement.digest(test_chain))};
  }

  v1::Certificate certify(const Hash& block, const std::vector<ProducerIndex>& signers) const {
    v1::Certificate certificate;
    certificate.set_height(test_height.value);
    certificate.set_round(2);
    certificate.set_block_hash(block.str());
    for (const ProducerIndex signer : signers) {
      v1::Precommit& precommit = *certificate.add_precommits();
      precommit.set_producer(signer);
      precommit.set_signature(sign(signer, {test_height, 2, Step::precommit, block}).signature.str());
    }
    return certificate;
  }

  static std::vector<SecretKey> sorted_keys(size_t count) {
    std::vector<SecretKey> keys;
    while (keys.size() < count) keys.push_back(SecretKey::from_public_seed(fmt::format("producer {}", keys.size())));
    std::ranges::sort(keys, {}, &SecretKey::address);
    return keys;
  }

  static ProducerSet set_of(const std::vector<SecretKey>& keys, const std::vector<uint64_t>& powers) {
    v1::Producers producers;
    for (size_t index = 0; index < keys.size(); ++index) {
      v1::Producer& producer = *producers.add_producers();
      producer.set_key(keys[index].address().str());
      producer.set_power(powers[index]);
    }
    return ProducerSet::from(producers).value();
  }

  std::vector<SecretKey> keys;
  ProducerSet set;
};

}  // namespace crosscheck::consensus
