#pragma once

#include <map>
#include <memory>

#include "workers/error_tree.h"

namespace crosscheck::workers {

/// A solution with its three trees: all that it takes to bid it, check it, dispute it or claim from it.
struct Workings {
  /// Fails if a factor is out of range.
  static Result<Workings> of(std::shared_ptr<const scoring::Matrix> matrix, scoring::Factors factors);

  /// `tree` is U or V.
  const SumTree& factor_tree(v1::Tree tree) const { return tree == v1::TREE_U ? u_tree : v_tree; }
  std::span<const int32_t> factors_of(v1::Tree tree) const { return tree == v1::TREE_U ? factors->u : factors->v; }
  std::span<const int32_t> row(v1::Tree tree, uint64_t index) const;

  /// What these trees would bid. Nothing if the error overflows.
  std::optional<v1::Solution> solution() const;
  /// The RSBE that the judge reads from that bid. Nothing if it overflows.
  std::optional<uint64_t> rsbe() const;

  Hash custody_root(v1::Tree tree, const Signature& salt) const;
  /// Kept once it is built, since only disputes need a whole one.
  const SumTree& custody_tree(v1::Tree tree, const Signature& salt) const;

  std::shared_ptr<const scoring::Matrix> matrix;
  std::shared_ptr<const scoring::Factors> factors;
  SumTree u_tree;
  SumTree v_tree;
  ErrorTree errors;
  mutable std::map<std::pair<v1::Tree, Signature>, SumTree> custody_trees;
};

}  // namespace crosscheck::workers
