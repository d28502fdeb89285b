#pragma once

#include <vector>

#include "consensus/statement.h"
#include "crosscheck/v1/state.pb.h"

namespace crosscheck::consensus {

/// Who signs one height, and with what weight.
class ProducerSet {
 public:
  /// Refuses an empty set, keys out of order, no power and a total beyond 64 bits.
  static Result<ProducerSet> from(const v1::Producers& producers);

  size_t size() const { return keys_.size(); }
  const Address& key(ProducerIndex producer) const { return keys_.at(producer); }
  uint64_t power(ProducerIndex producer) const { return powers_.at(producer); }
  std::optional<ProducerIndex> find(const Address& key) const;
  Hash hash() const;

  /// Over two thirds: the paper's 2f + 1.
  bool is_quorum(uint64_t power) const;
  /// Over one third, so some of it is honest: the paper's f + 1.
  bool includes_honest(uint64_t power) const;

  /// Turns follow the golden-ratio sequence over the producers' powers laid end to end. So each gets its share, evenly
  /// spread, and the choice needs no state that a restart or a light client would have to replay.
  ProducerIndex proposer(Height height, Round round) const;

 private:
  ProducerSet() = default;

  std::vector<Address> keys_;
  std::vector<uint64_t> powers_;
  uint64_t total_power_ = 0;
};

}  // namespace crosscheck::consensus
