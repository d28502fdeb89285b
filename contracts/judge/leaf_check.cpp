#include "contracts/judge/leaf_check.h"

#include "contracts/judge/traversal.h"
#include "contracts/vote_pages.h"

namespace crosscheck::contracts {
namespace {

using FactorRow = std::vector<int32_t>;

Result<FactorRow> sized_row(const scoring::MatrixRoot& root, const v1::ProvenRow& row) {
  if (row.factors().size() != root.width * sizeof(int32_t)) {
    return reject(Code::malformed, "a row of this bid has {} factors", root.width);
  }
  return scoring::unpack<int32_t>(row.factors());
}

Result<FactorRow> proven_row(const scoring::MatrixRoot& root, uint64_t index, const v1::ProvenRow& row) {
  auto factors = sized_row(root, row);
  CROSSCHECK_TRY(factors);
  const auto leaf = scoring::factor_leaf(*factors);
  if (!leaf || !scoring::factor_tree().verify(root.node, root.rows, {index, index + 1}, *leaf, row.proof())) {
    return reject(Code::bad_proof, "this is not row {} of the bid's matrix, or its factors are out of range", index);
  }
  return factors;
}

Result<bool> error_leaf_holds(const StateReader& state, const v1::Cycle& cycle, const v1::Solution& solution,
                              const v1::Dispute& dispute, const v1::ShowLeaf& shown) {
  const uint32_t index = dispute.position().row();
  const uint32_t position = dispute.position().first();
  const v1::Row row = tables::rows.get(state, cycle.number(), index);
  const scoring::Cell cell = read_cell(state, cycle.number(), Address::of(row.voter()), position);
  const auto u_row = proven_row(matrix_root(cycle, solution, v1::TREE_U), index, shown.u_row());
  CROSSCHECK_TRY(u_row);
  const auto v_row = proven_row(matrix_root(cycle, solution, v1::TREE_V), cell.column(), shown.v_row());
  CROSSCHECK_TRY(v_row);
  const v1::Scoring rule = cycle.parameters().scoring();
  const scoring::ScoredVote vote{rule, scoring::weight(rule, Amount{row.stake()}, row.votes()),
                                 scoring::deal_folds(rule, Hash::of(cycle.fold_seed()), index, row.votes())[position],
                                 cell.value()};
  return scoring::error_leaf(vote, *u_row, *v_row) == scoring::error_tree().decode(dispute.node());
}

}  // namespace

Result<bool> leaf_holds(const StateReader& state, const v1::Cycle& cycle, const v1::Draw& draw,
                        const v1::Dispute& dispute, const v1::ShowLeaf& shown) {
  const v1::Target& target = dispute.target();
  const v1::Solution solution = tables::bids.get(state, cycle.number(), target.bid()).solution();
  const v1::ProvenRow& row = target.tree() == v1::TREE_U ? shown.u_row() : shown.v_row();
  // The move is free, so it may carry nothing that the judge does not read.
  if (shown.has_u_row() != (target.tree() != v1::TREE_V) || shown.has_v_row() != (target.tree() != v1::TREE_U) ||
      (!dispute.sample() && !shown.custody_proof().empty()) ||
      (&kind_of(target) == &scoring::factor_tree() && !row.proof().empty())) {
    return reject(Code::malformed, "show exactly the rows and proofs that this dispute needs");
  }
  if (target.tree() == v1::TREE_ERROR) return error_leaf_holds(state, cycle, solution, dispute, shown);

  const scoring::MatrixRoot root = matrix_root(cycle, solution, target.tree());
  const SumNode disputed = kind_of(target).decode(dispute.node()).value();
  const LeafRange leaf = range_of(dispute.position());
  const auto factors = is_custody(target) ? proven_row(root, leaf.first, row) : sized_row(root, row);
  CROSSCHECK_TRY(factors);
  if (!is_custody(target)) return scoring::factor_leaf(*factors) == disputed;

  const SumNode made = scoring::custody_leaf(Signature::of(find_seat(draw, target.attester())->salt()), *factors);
  if (!dispute.sample()) return made == disputed;
  // A sample skipped the way down, so its node is still the root.
  if (!scoring::custody_tree().verify(disputed, root.rows, leaf, made, shown.custody_proof())) {
    return reject(Code::bad_proof, "this row is not in the attester's custody tree");
  }
  return true;
}

}  // namespace crosscheck::contracts
