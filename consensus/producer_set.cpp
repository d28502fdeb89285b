#include "consensus/producer_set.h"

#include <algorithm>

namespace crosscheck::consensus {
namespace {

using WidePower = __uint128_t;

}  // namespace

Result<ProducerSet> ProducerSet::from(const v1::Producers& producers) {
  ProducerSet set;
  for (const v1::Producer& producer : producers.producers()) {
    const auto key = Address::parse(producer.key());
    if (!key || (!set.keys_.empty() && *key <= set.keys_.back())) {
      return reject(Code::malformed, "producers' keys have 32 bytes and come in ascending order");
    }
    if (producer.power() == 0 || __builtin_add_overflow(set.total_power_, producer.power(), &set.total_power_)) {
      return reject(Code::out_of_range, "each producer has some power, and the total fits in 64 bits");
    }
    set.keys_.push_back(*key);
    set.powers_.push_back(producer.power());
  }
  if (set.keys_.empty()) return reject(Code::malformed, "there are no producers");
  return set;
}

std::optional<ProducerIndex> ProducerSet::find(const Address& key) const {
  const auto found = std::ranges::lower_bound(keys_, key);
  if (found == keys_.end() || *found != key) return std::nullopt;
  return static_cast<ProducerIndex>(found - keys_.begin());
}

Hash ProducerSet::hash() const {
  static const Hasher tag = Hasher::tagged("crosscheck/producers");
  Hasher hasher(tag);
  for (size_t producer = 0; producer < size(); ++producer) hasher.add(keys_[producer]).add_integer(powers_[producer]);
  return hasher.finish();
}

bool ProducerSet::is_quorum(uint64_t power) const { return WidePower{power} * 3 > WidePower{total_power_} * 2; }

bool ProducerSet::includes_honest(uint64_t power) const { return WidePower{power} * 3 > total_power_; }

ProducerIndex ProducerSet::proposer(Height height, Round round) const {
  constexpr uint64_t golden_fraction = 0x9e3779b97f4a7c15;
  const uint64_t fraction = (height.value + round) * golden_fraction;
  auto point = static_cast<uint64_t>((WidePower{fraction} * total_power_) >> 64U);
  ProducerIndex producer = 0;
  while (point >= powers_[producer]) point -= powers_[producer++];
  return producer;
}

}  // namespace crosscheck::consensus
