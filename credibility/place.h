#pragma once

#include "core/hash.h"

/// Each item has a prefix tree over its annotators' keys, and one more tree holds the network's sums.
namespace crosscheck::credibility {

/// A node has up to eight children.
inline constexpr uint32_t digit_bits = 3;
/// The deepest node. With the root at 0, it is also the most hops that a sum takes to it.
inline constexpr uint32_t max_depth = 4;
/// The depth of an annotator's whole key.
inline constexpr uint32_t key_depth = 21;
/// A prefix with more scores than this splits.
inline constexpr uint32_t leaf_scores = 16;

struct Prefix {
  /// From the top bit on. The rest are zero.
  uint64_t bits = 0;
  uint32_t depth = 0;

  /// `shorter` is at most key_depth.
  Prefix cut(uint32_t shorter) const { return {bits & ~(UINT64_MAX >> (shorter * digit_bits)), shorter}; }
  bool covers(const Prefix& other) const { return other.depth >= depth && other.cut(depth) == *this; }
  bool is_key() const { return depth == key_depth; }

  /// A prefix comes just before all that it covers.
  friend auto operator<=>(const Prefix&, const Prefix&) = default;
};

/// An item's id, or all zeros for the network's tree.
using TreeId = ItemId;
inline constexpr TreeId network_tree{};

struct Place {
  TreeId tree;
  Prefix prefix;

  Place above(uint32_t depth) const { return {tree, prefix.cut(depth)}; }

  friend bool operator==(const Place&, const Place&) = default;
  friend size_t hash_value(const Place& place) {
    return hash_value(place.tree) ^ place.prefix.bits ^ place.prefix.depth;
  }
};

/// It moves each epoch, so that nobody can keep accounts beside a victim's.
inline Prefix key_of(ByteView annotator, uint64_t epoch) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-key");
  return Prefix{load<uint64_t>(Hasher(tag).add_integer(epoch).add(annotator).finish().view())}.cut(key_depth);
}

}  // namespace crosscheck::credibility
