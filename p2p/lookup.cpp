#include "p2p/lookup.h"

#include <algorithm>

namespace crosscheck::p2p {

Lookup::Lookup(const Position& target, std::span<const Located> start) : target_(target) { add(start); }

std::vector<Located> Lookup::next() {
  std::vector<Located> due;
  size_t considered = 0;
  for (auto& addresses : std::views::values(candidates_)) {
    // Addresses are tried in order, so the first that has not failed speaks for the position.
    const auto current = std::ranges::find_if(addresses, [](const auto& one) { return one.stage != Stage::failed; });
    if (current == addresses.end()) continue;
    if (++considered > RoutingTable::bucket_size) break;
    if (current->stage != Stage::unasked || open_questions_ == parallel_questions || questions_ == max_questions) {
      continue;
    }
    current->stage = Stage::asked;
    ++open_questions_;
    ++questions_;
    due.push_back(current->node);
  }
  return due;
}

void Lookup::answered(const Located& asked, std::span<const Located> told) {
  settle(asked, Stage::answered);
  add(told.first(std::min(told.size(), RoutingTable::bucket_size)));
}

std::vector<Located> Lookup::nearest() const {
  std::vector<Located> nodes;
  for (const Candidate& candidate : candidates_ | std::views::values | std::views::join) {
    if (candidate.stage == Stage::answered && nodes.size() < RoutingTable::bucket_size) nodes.push_back(candidate.node);
  }
  return nodes;
}

void Lookup::add(std::span<const Located> nodes) {
  for (const Located& node : nodes) {
    auto& addresses = candidates_[distance(node.position, target_)];
    if (std::ranges::count(addresses, node, &Candidate::node) == 0) addresses.push_back({node});
  }
}

void Lookup::settle(const Located& asked, Stage stage) {
  auto& addresses = candidates_[distance(asked.position, target_)];
  const auto found = std::ranges::find(addresses, asked, &Candidate::node);
  invariant(found != addresses.end() && found->stage == Stage::asked, "only an open question is settled");
  found->stage = stage;
  --open_questions_;
}

}  // namespace crosscheck::p2p
