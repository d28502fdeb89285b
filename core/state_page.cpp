#include "core/state_page.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "core/ics23.h"

namespace crosscheck {
namespace {

ByteView take_page_bytes(ByteView& bytes, size_t count) {
  if (bytes.size() < count) throw std::runtime_error("a record of the state tree is damaged");
  const ByteView taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
T take_page_field(ByteView& bytes) {
  return load<T>(take_page_bytes(bytes, sizeof(T)));
}

}  // namespace

StateLeaf StateLeaf::of(ByteView key, std::optional<ByteView> value) {
  invariant(!key.empty() && key.size() <= std::numeric_limits<uint16_t>::max(), "a state key has 1 to 65,535 bytes");
  invariant(!value || !value->empty(), "no state value is empty");
  const Hash path = sha256(key);
  return {path, value ? ics23::leaf_hash(path, *value) : Hash{}, Bytes(key)};
}

void append_leaves(Bytes& bytes, std::span<const StateLeaf> leaves) {
  for (const StateLeaf& leaf : leaves) {
    append_little_endian(bytes, static_cast<uint16_t>(leaf.key.size()));
    bytes.append(leaf.key).append(leaf.hash.view());
  }
}

std::vector<StateLeaf> parse_leaves(ByteView bytes) {
  std::vector<StateLeaf> leaves;
  while (!bytes.empty()) {
    const auto key_bytes = take_page_field<uint16_t>(bytes);
    const ByteView key = take_page_bytes(bytes, key_bytes);
    leaves.push_back({sha256(key), take_page_field<Hash>(bytes), Bytes(key)});
  }
  return leaves;
}

Subtree Subtree::join(const Subtree& left, const Subtree& right) {
  if (left.empty() && right.kind != Kind::fork) return right;
  if (right.empty() && left.kind != Kind::fork) return left;
  return {Kind::fork, ics23::fork_hash(left.hash, right.hash)};
}

Subtree Subtree::over(std::span<const StateLeaf> leaves, unsigned depth_bits) {
  if (leaves.empty()) return {};
  if (leaves.size() == 1) return {Kind::leaf, leaves.front().hash};
  const auto middle = std::ranges::find_if(leaves, [&](const StateLeaf& leaf) { return leaf.bit(depth_bits); });
  return join(over({leaves.begin(), middle}, depth_bits + 1), over({middle, leaves.end()}, depth_bits + 1));
}

std::unique_ptr<StatePage> StatePage::decode(ByteView bytes, unsigned depth) {
  auto page = std::make_unique<StatePage>(depth);
  const auto child_slots = take_page_field<uint16_t>(bytes);
  for (unsigned slot = 0; slot < slots; ++slot) {
    page->has_child[slot] = ((child_slots >> slot) & 1U) != 0;
    if (page->has_child[slot]) page->nodes[slots + slot] = take_page_field<Subtree>(bytes);
  }
  page->leaves = parse_leaves(bytes);
  page->leaves.shrink_to_fit();
  // Hashing parts the leaves bit by bit, and would run off the end of a path that two of them share.
  if (std::ranges::adjacent_find(page->leaves, std::greater_equal<>(), &StateLeaf::path) != page->leaves.end()) {
    throw std::runtime_error("a page of the state tree is damaged");
  }
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (!page->has_child[slot]) page->nodes[slots + slot] = Subtree::over(page->run(slot), page->slot_depth_bits());
  }
  page->rehash((1U << slots) - 1);
  return page;
}

Bytes StatePage::encode() const {
  uint16_t child_slots = 0;
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (has_child[slot]) child_slots |= 1U << slot;
  }
  Bytes bytes;
  bytes.reserve(sizeof nodes + leaves.size() * sizeof(StateLeaf));
  append_little_endian(bytes, child_slots);
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (has_child[slot]) bytes.append(view_of(std::span(&nodes[slots + slot], 1)));
  }
  append_leaves(bytes, leaves);
  return bytes;
}

std::span<const StateLeaf> StatePage::run(unsigned slot) const {
  return std::ranges::equal_range(leaves, slot, {}, [this](const StateLeaf& leaf) { return slot_of(leaf.path); });
}

size_t StatePage::memory_bytes() const {
  constexpr size_t typical_key_allocation = 48;
  return sizeof(StatePage) + leaves.capacity() * sizeof(StateLeaf) + leaves.size() * typical_key_allocation;
}

void StatePage::prefetch(const Hash& path) const {
  const unsigned slot = slot_of(path);
  for (size_t node = slots + slot; node > 1; node /= 2) {
    __builtin_prefetch(&nodes[node & ~size_t{1}]);
    __builtin_prefetch(&nodes[node | 1U].hash.bytes.back());
  }
  if (children[slot]) return children[slot]->prefetch(path);
  // Paths are spread evenly, so the slot's run lies about here.
  const size_t expected = leaves.size() * slot / slots;
  for (size_t index = expected - std::min<size_t>(expected, 3); index < std::min(expected + 5, leaves.size());
       ++index) {
    __builtin_prefetch(&leaves[index].path);
    __builtin_prefetch(&leaves[index].hash.bytes.back());
  }
}

void StatePage::change(StateLeaf leaf) {
  const auto place = std::ranges::lower_bound(leaves, leaf.path, {}, &StateLeaf::path);
  const bool present = place != leaves.end() && place->path == leaf.path;
  if (leaf.erases()) {
    if (present) leaves.erase(place);
  } else if (present) {
    place->hash = leaf.hash;
  } else {
    leaves.insert(place, std::move(leaf));
  }
}

std::vector<StateLeaf> StatePage::take_run(unsigned slot) {
  const auto found = run(slot);
  const auto first = leaves.begin() + (found.data() - leaves.data());
  const auto last = first + std::ssize(found);
  std::vector<StateLeaf> taken(std::make_move_iterator(first), std::make_move_iterator(last));
  leaves.erase(first, last);
  if (leaves.capacity() > 2 * leaves.size()) leaves.shrink_to_fit();
  return taken;
}

void StatePage::rehash(uint32_t changed_slots) {
  uint32_t changed_nodes = changed_slots << slots;
  for (size_t node = slots - 1; node > 0; --node) {
    if (((changed_nodes >> (2 * node)) & 3U) == 0) continue;
    nodes[node] = Subtree::join(nodes[2 * node], nodes[2 * node + 1]);
    changed_nodes |= 1U << node;
  }
}

}  // namespace crosscheck
