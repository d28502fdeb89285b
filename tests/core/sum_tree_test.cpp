#include "core/sum_tree.h"

#include <gtest/gtest.h>

namespace crosscheck {
namespace {

const SumTreeKind& two_sums() {
  static const SumTreeKind kind("test", 2);
  return kind;
}

std::vector<SumNode> counting_leaves(int64_t count) {
  std::vector<SumNode> leaves;
  leaves.reserve(count);
  for (int64_t index = 0; index < count; ++index) leaves.push_back({{index, -1}, sha256(std::to_string(index))});
  return leaves;
}

/// By RFC 6962's rule for splitting, from the top down.
SumNode split_root(std::span<const SumNode> leaves) {
  if (leaves.size() == 1) return leaves[0];
  size_t left = 1;
  while (left * 2 < leaves.size()) left *= 2;
  return two_sums().parent(split_root(leaves.first(left)), split_root(leaves.subspan(left))).value();
}

}  // namespace

TEST(SumTree, HasTheShapeOfRfc6962AndAddsUp) {
  for (int64_t count = 1; count <= 70; ++count) {
    auto leaves = counting_leaves(count);
    const SumTree tree = SumTree::build(two_sums(), leaves).value();
    EXPECT_EQ(tree.root(), split_root(leaves));
    EXPECT_EQ(tree.root().sums, (Sums{count * (count - 1) / 2, -count}));
    EXPECT_EQ(two_sums().reduce(leaves), tree.root());
  }
}

TEST(SumTree, ProvesAndRebuildsAtEveryDepth) {
  for (uint64_t count = 1; count <= 37; ++count) {
    const SumTree tree = SumTree::build(two_sums(), counting_leaves(static_cast<int64_t>(count))).value();
    for (unsigned levels = 0; levels <= 6; ++levels) {
      const auto ranges = descendants_of({0, count}, levels);
      const auto nodes = two_sums().decode_all(tree.encode(ranges), ranges.size()).value();
      EXPECT_EQ(two_sums().rebuild({0, count}, levels, nodes), tree.root());
      for (size_t index = 0; index < ranges.size(); ++index) {
        const Bytes proof = tree.prove(ranges[index]);
        EXPECT_TRUE(two_sums().verify(tree.root(), count, ranges[index], nodes[index], proof));
        const LeafRange next = ranges[(index + 1) % ranges.size()];
        EXPECT_EQ(two_sums().verify(tree.root(), count, next, nodes[index], proof), ranges.size() == 1);
      }
    }
  }
}

TEST(SumTree, LetsNoSumMoveToASibling) {
  auto leaves = counting_leaves(2);
  const SumNode root = two_sums().parent(leaves[0], leaves[1]).value();
  ++leaves[0].sums[0];
  --leaves[1].sums[0];
  const SumNode shifted = two_sums().parent(leaves[0], leaves[1]).value();
  EXPECT_EQ(shifted.sums, root.sums);
  EXPECT_NE(shifted.hash, root.hash);
}

TEST(SumTree, RefusesOverflow) {
  auto leaves = counting_leaves(3);
  leaves[0].sums[0] = INT64_MAX - 2;
  EXPECT_FALSE(SumTree::build(two_sums(), leaves));
  --leaves[0].sums[0];
  EXPECT_TRUE(SumTree::build(two_sums(), leaves));
}

}  // namespace crosscheck
