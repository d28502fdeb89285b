#include "core/sum_tree.h"

namespace crosscheck {
namespace {

/// Pairs neighbours into `parents`, which may start where `nodes` does. Carrying an odd last node up unchanged gives
/// the same tree as RFC 6962's rule for splitting.
bool pair_up(const SumTreeKind& kind, std::span<const SumNode> nodes, std::span<SumNode> parents) {
  for (size_t index = 0; index < nodes.size() / 2; ++index) {
    const auto parent = kind.parent(nodes[2 * index], nodes[2 * index + 1]);
    if (!parent) return false;
    parents[index] = *parent;
  }
  if (nodes.size() % 2 == 1) parents.back() = nodes.back();
  return true;
}

}  // namespace

SumTreeKind::SumTreeKind(std::string_view name, size_t width)
    : leaf_tag_(Hasher::tagged(fmt::format("crosscheck/{}/leaf", name))),
      parent_tag_(Hasher::tagged(fmt::format("crosscheck/{}/node", name))),
      width_(width) {
  invariant(width <= Sums().size(), "a node has room for its sums");
}

char* SumTreeKind::write(const SumNode& node, char* out) const {
  std::memcpy(out, node.sums.data(), width_ * sizeof(int64_t));
  std::memcpy(out + width_ * sizeof(int64_t), node.hash.bytes.data(), Hash::size);
  return out + node_bytes();
}

std::optional<SumNode> SumTreeKind::parent(const SumNode& left, const SumNode& right) const {
  SumNode node;
  for (size_t index = 0; index < width_; ++index) {
    if (__builtin_add_overflow(left.sums[index], right.sums[index], &node.sums[index])) return std::nullopt;
  }
  std::array<char, 2 * sizeof(SumNode)> children{};
  const char* end = write(right, write(left, children.data()));
  node.hash = Hasher(parent_tag_).add(ByteView(children.data(), end)).finish();
  return node;
}

std::optional<SumNode> SumTreeKind::reduce(std::span<SumNode> nodes) const {
  invariant(!nodes.empty(), "a tree has a leaf");
  while (nodes.size() > 1) {
    const auto parents = nodes.first((nodes.size() + 1) / 2);
    if (!pair_up(*this, nodes, parents)) return std::nullopt;
    nodes = parents;
  }
  return nodes.front();
}

std::optional<SumNode> SumTreeKind::rebuild(LeafRange range, unsigned levels,
                                            std::span<const SumNode> descendants) const {
  if (levels == 0 || range.size() == 1) return descendants.front();
  const size_t on_left = descendants_of(range.left(), levels - 1).size();
  const auto left = rebuild(range.left(), levels - 1, descendants.first(on_left));
  const auto right = rebuild(range.right(), levels - 1, descendants.subspan(on_left));
  return left && right ? parent(*left, *right) : std::nullopt;
}

bool SumTreeKind::verify(const SumNode& root, uint64_t leaves, LeafRange range, const SumNode& node,
                         ByteView proof) const {
  const std::vector<LeafRange> ranges = siblings_of(range, leaves);
  const auto siblings = decode_all(proof, ranges.size());
  if (!siblings) return false;
  std::optional<SumNode> reached = node;
  for (size_t level = 0; level < ranges.size() && reached; ++level) {
    const SumNode& sibling = (*siblings)[level];
    reached = ranges[level].first > range.first ? parent(*reached, sibling) : parent(sibling, *reached);
  }
  return reached == root;
}

Bytes SumTreeKind::encode(const SumNode& node) const {
  Bytes bytes(node_bytes(), '\0');
  write(node, bytes.data());
  return bytes;
}

std::optional<SumNode> SumTreeKind::decode(ByteView bytes) const {
  if (bytes.size() != node_bytes()) return std::nullopt;
  SumNode node;
  std::memcpy(node.sums.data(), bytes.data(), width_ * sizeof(int64_t));
  node.hash = load<Hash>(bytes, width_ * sizeof(int64_t));
  return node;
}

std::optional<std::vector<SumNode>> SumTreeKind::decode_all(ByteView bytes, size_t count) const {
  if (bytes.size() != count * node_bytes()) return std::nullopt;
  std::vector<SumNode> nodes(count);
  for (size_t index = 0; index < count; ++index) {
    nodes[index] = decode(bytes.substr(index * node_bytes(), node_bytes())).value();
  }
  return nodes;
}

std::optional<SumTree> SumTree::build(const SumTreeKind& kind, std::vector<SumNode> leaves) {
  if (leaves.empty()) return std::nullopt;
  SumTree tree(kind);
  tree.levels_.push_back(std::move(leaves));
  while (tree.levels_.back().size() > 1) {
    std::vector<SumNode> parents((tree.levels_.back().size() + 1) / 2);
    if (!pair_up(kind, tree.levels_.back(), parents)) return std::nullopt;
    tree.levels_.push_back(std::move(parents));
  }
  return tree;
}

const SumNode& SumTree::node(LeafRange range) const {
  const auto level = static_cast<size_t>(std::bit_width(range.size() - 1));
  return levels_.at(level).at(range.first >> level);
}

Bytes SumTree::encode(std::span<const LeafRange> ranges) const {
  Bytes bytes;
  for (const LeafRange range : ranges) bytes += kind_->encode(node(range));
  return bytes;
}

}  // namespace crosscheck
