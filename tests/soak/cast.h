#pragma once

#include "tests/replica/cluster.h"

namespace crosscheck::soak {

/// Who takes part in one run. Member N holds key N; the second copies of equivocators' keys come after those, and
/// last a newcomer, who is not in the genesis.
struct Cast {
  explicit Cast(uint64_t seed);

  bool is_twin(size_t member) const;

  size_t producers = 0;
  v1::Genesis genesis;
  std::vector<node::Cluster::Role> roles;
  /// Those who neither equivocate nor censor. They hold over two thirds of the power, and are connected to each other.
  std::vector<size_t> honest;
  /// The lower number comes first.
  std::set<std::pair<size_t, size_t>> links;
  bool all_honest = false;
  /// Epochs and cycles last a few blocks, and the honest have tokens to bond.
  bool producers_change = false;

 private:
  void let_producers_change(p2p::sim::Timeline& dice);
};

}  // namespace crosscheck::soak
