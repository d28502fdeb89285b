#include "tests/soak/cast.h"

namespace crosscheck::soak {
namespace {

constexpr size_t most_producers = 31;

/// Mostly few, since a run's cost grows with the square of the number, and few show most faults.
size_t draw_producer_count(p2p::sim::Timeline& dice) {
  const uint64_t draw = dice.below(100);
  if (draw < 85) return 4 + dice.below(4);
  return draw < 96 ? 8 + dice.below(8) : 16 + dice.below(most_producers - 15);
}

}  // namespace

Cast::Cast(uint64_t seed) {
  p2p::sim::Timeline dice(~seed);
  producers = draw_producer_count(dice);
  genesis = node::test_genesis(producers);
  const bool weighted = dice.chance(40);
  uint64_t total_power = 0;
  for (v1::GenesisProducer& producer : *genesis.mutable_producers()) {
    if (weighted) producer.set_bond(producer.bond() * (1 + dice.below(3)));
    total_power += producer.bond();
    roles.push_back({.key = roles.size()});
  }

  const auto fault_percent = static_cast<unsigned>(25 * dice.below(4));
  uint64_t faulty_power = 0;
  for (size_t member = 0; member < producers; ++member) {
    const uint64_t power = genesis.producers(static_cast<int>(member)).bond();
    if (!dice.chance(fault_percent) || 3 * (faulty_power + power) >= total_power) {
      honest.push_back(member);
      continue;
    }
    faulty_power += power;
    if (dice.chance(70)) {
      roles.push_back({.key = member});
    } else {
      // A censor: with no room, it neither proposes a transaction nor passes one on.
      roles[member].mempool.transactions = 0;
    }
  }

  all_honest = honest.size() == producers;
  if (dice.chance(50)) let_producers_change(dice);

  const auto link = [this](size_t one, size_t other) {
    if (roles[one].key != roles[other].key) links.emplace(std::minmax(one, other));
  };
  for (size_t place = 0; place < honest.size(); ++place) link(honest[place], honest[(place + 1) % honest.size()]);
  const uint64_t extra_links = dice.below(producers < 8 ? 4 : 2);
  for (size_t member = 0; member < roles.size(); ++member) {
    link(member, honest[dice.below(honest.size())]);
    for (uint64_t extra = 0; extra < extra_links; ++extra) link(member, dice.below(roles.size()));
  }
}

void Cast::let_producers_change(p2p::sim::Timeline& dice) {
  producers_change = true;
  v1::Parameters& parameters = *genesis.mutable_parameters();
  parameters.set_epoch_blocks(2 + dice.below(4));
  parameters.set_voting_blocks(5 + dice.below(4));
  parameters.set_reveal_blocks(2);
  if (producers < most_producers) {
    honest.push_back(roles.size());
    roles.push_back({.key = producers});
  }
  for (const size_t member : honest) {
    v1::GenesisAccount& account = *genesis.add_accounts();
    account.set_address(node::producer_key(roles[member].key.value()).address().str());
    account.set_balance(10 * parameters.producer_bond());
  }
}

bool Cast::is_twin(size_t member) const {
  return std::ranges::count(roles, roles.at(member).key, &node::Cluster::Role::key) > 1;
}

}  // namespace crosscheck::soak
