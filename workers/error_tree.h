#pragma once

#include <functional>

#include "contracts/scoring/leaves.h"
#include "crosscheck/v1/state.pb.h"

namespace crosscheck::workers {

/// A node that may not exist: where a leaf or a sum overflows, whatever a solver claims is false.
using MaybeNode = std::optional<SumNode>;

/// The error tree of a solution. Only the part above the voters' subtrees is kept; a subtree is worked out again when
/// it is needed, so memory grows with voters and not with votes.
class ErrorTree {
 public:
  /// Gives a row's leaves. Several threads call it at once.
  using Leaves = std::function<std::vector<MaybeNode>(uint32_t row)>;

  ErrorTree(uint32_t rows, Leaves leaves);

  MaybeNode root() const { return top_ ? MaybeNode(top_->root()) : std::nullopt; }
  /// The nodes at `ranges`: among one voter's votes if there is a `row`, otherwise among the voters.
  std::vector<MaybeNode> nodes(std::optional<uint32_t> row, std::span<const LeafRange> ranges) const;
  /// The tree must have a root.
  v1::Claim claim(uint64_t cycle, uint32_t row) const;

 private:
  Leaves leaves_;
  std::optional<SumTree> top_;
  /// Kept only if there is no whole tree.
  std::vector<MaybeNode> row_nodes_;
};

}  // namespace crosscheck::workers
