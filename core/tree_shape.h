#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace crosscheck {

/// A node of an RFC 6962 tree, named by the leaves below it: from `first` up to but not including `last`.
struct LeafRange {
  uint64_t first = 0;
  uint64_t last = 0;

  uint64_t size() const { return last - first; }
  /// The left child takes the largest power of two that leaves something for the right. Both need size() > 1.
  LeafRange left() const { return {first, first + std::bit_floor(size() - 1)}; }
  LeafRange right() const { return {left().last, last}; }

  friend bool operator==(LeafRange, LeafRange) = default;
};

/// The siblings met on the way from `node` up to the root of a tree of `leaves`. `node` must be one of its nodes.
std::vector<LeafRange> siblings_of(LeafRange node, uint64_t leaves);

/// The nodes `levels` below `node`, left to right. A leaf that comes sooner stands for itself.
std::vector<LeafRange> descendants_of(LeafRange node, unsigned levels);

}  // namespace crosscheck
