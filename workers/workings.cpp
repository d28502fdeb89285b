#include "workers/workings.h"

#include <tbb/parallel_for.h>

namespace crosscheck::workers {
namespace {

template <class MakeLeaf>
auto leaves_of_rows(std::span<const int32_t> factors, size_t width, const MakeLeaf& make_leaf) {
  std::vector<decltype(make_leaf(factors))> leaves(factors.size() / width);
  tbb::parallel_for(size_t{0}, leaves.size(),
                    [&](size_t row) { leaves[row] = make_leaf(factors.subspan(row * width, width)); });
  return leaves;
}

std::optional<SumTree> build_factor_tree(std::span<const int32_t> factors, size_t width) {
  auto leaves = scoring::all_present(leaves_of_rows(factors, width, scoring::factor_leaf));
  return leaves ? SumTree::build(scoring::factor_tree(), std::move(*leaves)) : std::nullopt;
}

std::vector<SumNode> custody_leaves(const Workings& workings, v1::Tree tree, const Signature& salt) {
  return leaves_of_rows(workings.factors_of(tree), workings.factors->width(),
                        [&](std::span<const int32_t> row) { return scoring::custody_leaf(salt, row); });
}

}  // namespace

Result<Workings> Workings::of(std::shared_ptr<const scoring::Matrix> matrix, scoring::Factors factors) {
  if (factors.u.size() != matrix->rows() * factors.width() || factors.v.size() != matrix->columns * factors.width()) {
    return reject(Code::malformed, "the factors are not of this matrix's shape");
  }
  auto u_tree = build_factor_tree(factors.u, factors.width());
  auto v_tree = build_factor_tree(factors.v, factors.width());
  if (!u_tree || !v_tree) return reject(Code::out_of_range, "a factor is out of range");
  auto shared = std::make_shared<const scoring::Factors>(std::move(factors));
  ErrorTree errors(matrix->rows(),
                   [matrix, shared](uint32_t row) { return scoring::error_leaves(*matrix, *shared, row); });
  return Workings{std::move(matrix), std::move(shared), std::move(*u_tree), std::move(*v_tree), std::move(errors), {}};
}

std::span<const int32_t> Workings::row(v1::Tree tree, uint64_t index) const {
  return tree == v1::TREE_U ? factors->u_row(index) : factors->v_row(index);
}

std::optional<v1::Solution> Workings::solution() const {
  const MaybeNode error_root = errors.root();
  if (!error_root) return std::nullopt;
  v1::Solution solution;
  solution.set_rank(factors->rank);
  solution.set_u_root(scoring::factor_tree().encode(u_tree.root()));
  solution.set_v_root(scoring::factor_tree().encode(v_tree.root()));
  solution.set_error_root(scoring::error_tree().encode(*error_root));
  return solution;
}

std::optional<uint64_t> Workings::rsbe() const {
  const MaybeNode error_root = errors.root();
  if (!error_root) return std::nullopt;
  return scoring::rsbe(u_tree.root(), v_tree.root(), *error_root, matrix->lambda);
}

Hash Workings::custody_root(v1::Tree tree, const Signature& salt) const {
  std::vector<SumNode> leaves = custody_leaves(*this, tree, salt);
  return scoring::custody_tree().reduce(leaves).value().hash;
}

const SumTree& Workings::custody_tree(v1::Tree tree, const Signature& salt) const {
  if (const auto built = custody_trees.find({tree, salt}); built != custody_trees.end()) return built->second;
  SumTree built = SumTree::build(scoring::custody_tree(), custody_leaves(*this, tree, salt)).value();
  return custody_trees.emplace(std::pair(tree, salt), std::move(built)).first->second;
}

}  // namespace crosscheck::workers
