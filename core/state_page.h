#pragma once

#include <memory>
#include <vector>

#include "core/hash.h"

namespace crosscheck {

struct StateLeaf {
  Hash path;
  /// Zeros in a change that erases the key.
  Hash hash;
  /// Kept because a proof of absence shows its neighbours' keys.
  Bytes key;

  /// No value erases the key.
  static StateLeaf of(ByteView key, std::optional<ByteView> value);

  bool erases() const { return hash == Hash{}; }
  bool bit(unsigned index) const { return ((path.bytes[index / 8] >> (7 - index % 8)) & 1U) != 0; }
};

void append_leaves(Bytes& bytes, std::span<const StateLeaf> leaves);
/// Throws if the bytes are damaged.
std::vector<StateLeaf> parse_leaves(ByteView bytes);

/// All that a parent needs to know of a subtree.
struct Subtree {
  enum class Kind : uint8_t { empty, leaf, fork };

  Kind kind = Kind::empty;
  Hash hash;

  static Subtree join(const Subtree& left, const Subtree& right);
  /// `leaves` are in order of path and share their first `depth_bits`.
  static Subtree over(std::span<const StateLeaf> leaves, unsigned depth_bits);

  bool empty() const { return kind == Kind::empty; }
};

/// Four levels of the state tree. Each of the 16 slots at the bottom holds a short run of leaves, or leads to a page of
/// its own. Where pages begin has no bearing on any hash.
struct StatePage {
  static constexpr unsigned levels = 4;
  static constexpr unsigned slots = 1U << levels;
  /// A run is hashed afresh whenever it changes, so it is kept short.
  static constexpr size_t max_run = 8;

  /// How many hex digits of a path lie above this page.
  unsigned depth = 0;
  bool dirty = false;
  std::array<bool, slots> has_child{};
  /// The runs of all slots, in order of path.
  std::vector<StateLeaf> leaves;
  /// Null for a child that is not loaded.
  std::array<std::unique_ptr<StatePage>, slots> children;
  /// Node n has the children 2n and 2n + 1. The root is node 1, and the slots start at node 16.
  std::array<Subtree, size_t{2} * slots> nodes;

  /// Throws if the bytes are damaged.
  static std::unique_ptr<StatePage> decode(ByteView bytes, unsigned depth);
  Bytes encode() const;

  const Subtree& root() const { return nodes[1]; }
  unsigned slot_of(const Hash& path) const { return (path.bytes[depth / 2] >> (depth % 2 == 0 ? 4U : 0U)) & 0xFU; }
  std::span<const StateLeaf> run(unsigned slot) const;
  /// The depth at which a slot's subtree begins.
  unsigned slot_depth_bits() const { return (depth + 1) * levels; }
  /// An estimate, without the children.
  size_t memory_bytes() const;

  /// Starts to fetch what a change at `path` will touch, here and in the loaded pages below.
  void prefetch(const Hash& path) const;
  /// Inserts, replaces or erases a leaf, and leaves the hashes as they were.
  void change(StateLeaf leaf);
  std::vector<StateLeaf> take_run(unsigned slot);
  /// Hashes the nodes above the slots whose bits are set.
  void rehash(uint32_t changed_slots);
};

}  // namespace crosscheck
