#include <algorithm>
#include <stdexcept>

#include "core/state_tree.h"

namespace crosscheck {
namespace {

/// Adds the steps from node 1 down to `node`.
void add_steps(std::span<const Subtree> nodes, size_t node, std::vector<ics23::Step>& steps) {
  if (node == 1) return;
  add_steps(nodes, node / 2, steps);
  steps.push_back({node % 2 == 1, nodes[node ^ 1U].hash});
}

}  // namespace

ics23::Proof StateTree::prove(ByteView key, const Lookup& read_value) {
  invariant(!top_[1].empty(), "only a tree with leaves is asked for proofs");
  const auto prove_leaf = [&](ByteView leaf_key, std::span<const ics23::Step> steps) {
    const auto value = read_value(leaf_key);
    if (!value) throw std::runtime_error(fmt::format("the value of state key {} is missing", to_hex(leaf_key)));
    return ics23::existence_proof(leaf_key, *value, steps);
  };

  ics23::Proof proof;
  const Hash path = sha256(key);
  if (const auto steps = steps_to(path)) {
    *proof.mutable_exist() = prove_leaf(key, *steps);
    return proof;
  }
  auto& gap = *proof.mutable_nonexist();
  gap.set_key(Bytes(key));
  for (const bool rightwards : {false, true}) {
    const StateLeaf* leaf = neighbour(path, rightwards);
    if (leaf == nullptr) continue;
    const auto steps = steps_to(leaf->path);
    if (steps) *(rightwards ? gap.mutable_right() : gap.mutable_left()) = prove_leaf(leaf->key, *steps);
  }
  return proof;
}

std::optional<std::vector<ics23::Step>> StateTree::steps_to(const Hash& path) {
  std::vector<ics23::Step> steps;
  const size_t shard = path.bytes[0];
  add_steps(top_, shard_count + shard, steps);

  StatePage* page = &shard_root(shard);
  for (Prefix prefix = prefix_of(shard);;) {
    const unsigned slot = page->slot_of(path);
    add_steps(page->nodes, StatePage::slots + slot, steps);
    if (!page->has_child[slot]) break;
    page = &child(*page, prefix, slot);
    prefix = extended(prefix, slot);
  }

  auto run = page->run(page->slot_of(path));
  const auto leaf = std::ranges::find(run, path, &StateLeaf::path);
  if (leaf == run.end()) return std::nullopt;
  for (unsigned bit = page->slot_depth_bits(); run.size() > 1; ++bit) {
    const auto middle = std::ranges::find_if(run, [&](const StateLeaf& other) { return other.bit(bit); });
    const std::span<const StateLeaf> left(run.begin(), middle);
    const std::span<const StateLeaf> right(middle, run.end());
    const bool goes_right = leaf->bit(bit);
    steps.push_back({goes_right, Subtree::over(goes_right ? left : right, bit + 1).hash});
    run = goes_right ? right : left;
  }
  // A leaf rises until it has a sibling.
  while (!steps.empty() && steps.back().sibling == Hash{}) steps.pop_back();
  return steps;
}

const StateLeaf* StateTree::neighbour(const Hash& path, bool rightwards) {
  // Stepping left from 0 wraps around, which ends the loop too.
  for (size_t shard = path.bytes[0]; shard < shard_count; rightwards ? ++shard : --shard) {
    if (top_[shard_count + shard].empty()) continue;
    const bool on_path = shard == path.bytes[0];
    if (const auto* leaf = neighbour_in(shard_root(shard), prefix_of(shard), path, on_path, rightwards)) return leaf;
  }
  return nullptr;
}

const StateLeaf* StateTree::neighbour_in(StatePage& page, const Prefix& prefix, const Hash& path, bool on_path,
                                         bool rightwards) {
  const unsigned near_edge = rightwards ? 0 : StatePage::slots - 1;
  const unsigned first = on_path ? page.slot_of(path) : near_edge;
  for (unsigned slot = first; slot < StatePage::slots; rightwards ? ++slot : --slot) {
    if (page.has_child[slot]) {
      const auto* leaf =
          neighbour_in(child(page, prefix, slot), extended(prefix, slot), path, on_path && slot == first, rightwards);
      if (leaf != nullptr) return leaf;
      continue;
    }
    const auto run = page.run(slot);
    const auto after = std::ranges::upper_bound(run, path, {}, &StateLeaf::path);
    if (rightwards && after != run.end()) return &*after;
    if (!rightwards && after != run.begin()) return &*std::prev(after);
  }
  return nullptr;
}

}  // namespace crosscheck
