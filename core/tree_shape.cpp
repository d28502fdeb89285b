#include "core/tree_shape.h"

#include <algorithm>

#include "core/error.h"

namespace crosscheck {

std::vector<LeafRange> siblings_of(LeafRange node, uint64_t leaves) {
  std::vector<LeafRange> siblings;
  for (LeafRange at{0, leaves}; at != node;) {
    invariant(at.size() > 1, "the range is a node of the tree");
    const bool goes_left = node.first < at.left().last;
    siblings.push_back(goes_left ? at.right() : at.left());
    at = goes_left ? at.left() : at.right();
  }
  std::ranges::reverse(siblings);
  return siblings;
}

std::vector<LeafRange> descendants_of(LeafRange node, unsigned levels) {
  if (levels == 0 || node.size() <= 1) return {node};
  std::vector<LeafRange> nodes = descendants_of(node.left(), levels - 1);
  std::ranges::copy(descendants_of(node.right(), levels - 1), std::back_inserter(nodes));
  return nodes;
}

}  // namespace crosscheck
