#pragma once

#include <vector>

#include "core/hash.h"
#include "core/tree_shape.h"

namespace crosscheck {

using Sums = std::array<int64_t, 4>;

/// A node of a sum tree. Sums beyond its kind's width are zero.
struct SumNode {
  Sums sums{};
  Hash hash;

  friend bool operator==(const SumNode&, const SumNode&) = default;
};

/// How one kind of sum tree is hashed and written. A parent's hash covers both children's sums and hashes, so no
/// part of a sum can be moved to a sibling.
class SumTreeKind {
 public:
  SumTreeKind(std::string_view name, size_t width);

  /// Ready for a leaf's bytes.
  Hasher leaf_hasher() const { return leaf_tag_; }
  /// Nothing if a sum overflows.
  std::optional<SumNode> parent(const SumNode& left, const SumNode& right) const;

  /// The root over `nodes`, which are not empty. Their place serves as scratch space.
  std::optional<SumNode> reduce(std::span<SumNode> nodes) const;
  /// The node at `range`, from the nodes that descendants_of(range, levels) names.
  std::optional<SumNode> rebuild(LeafRange range, unsigned levels, std::span<const SumNode> descendants) const;
  /// Whether `node` stands at `range` in the tree of `leaves` with this root. `range` must be a node of such a tree.
  bool verify(const SumNode& root, uint64_t leaves, LeafRange range, const SumNode& node, ByteView proof) const;

  size_t node_bytes() const { return width_ * sizeof(int64_t) + Hash::size; }
  Bytes encode(const SumNode& node) const;
  /// Nothing unless `bytes` is exactly one node.
  std::optional<SumNode> decode(ByteView bytes) const;
  /// Nothing unless `bytes` is exactly `count` nodes.
  std::optional<std::vector<SumNode>> decode_all(ByteView bytes, size_t count) const;

 private:
  char* write(const SumNode& node, char* out) const;

  Hasher leaf_tag_;
  Hasher parent_tag_;
  size_t width_;
};

/// A whole tree in memory, shaped as in RFC 6962.
class SumTree {
 public:
  /// Nothing if there are no leaves or a sum overflows. `kind` outlives the tree.
  static std::optional<SumTree> build(const SumTreeKind& kind, std::vector<SumNode> leaves);

  const SumTreeKind& kind() const { return *kind_; }
  uint64_t leaves() const { return levels_.front().size(); }
  const SumNode& root() const { return levels_.back().front(); }
  const SumNode& node(LeafRange range) const;
  /// The nodes at `ranges`, end to end.
  Bytes encode(std::span<const LeafRange> ranges) const;
  Bytes prove(LeafRange range) const { return encode(siblings_of(range, leaves())); }

 private:
  explicit SumTree(const SumTreeKind& kind) : kind_(&kind) {}

  const SumTreeKind* kind_;
  std::vector<std::vector<SumNode>> levels_;
};

}  // namespace crosscheck
