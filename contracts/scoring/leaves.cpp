#include "contracts/scoring/leaves.h"

#include <algorithm>

namespace crosscheck::scoring {
namespace {

constexpr int64_t one = int64_t{1} << factor_bits;
/// From a product of two factors' units down to those of an error.
constexpr int square_shift = 2 * factor_bits - error_bits;

/// Rounded to the nearest 2^-16, halves up. With factors in range the sum stays below 2^51.
int64_t dot_product(std::span<const int32_t> left, std::span<const int32_t> right) {
  int64_t sum = one / 2;
  for (size_t index = 0; index < left.size(); ++index) sum += int64_t{left[index]} * right[index];
  return sum >> factor_bits;
}

}  // namespace

const SumTreeKind& factor_tree() {
  static const SumTreeKind kind("factors", 1);
  return kind;
}

const SumTreeKind& error_tree() {
  static const SumTreeKind kind("errors", 4);
  return kind;
}

const SumTreeKind& custody_tree() {
  static const SumTreeKind kind("custody", 0);
  return kind;
}

std::optional<SumNode> factor_leaf(std::span<const int32_t> row) {
  int64_t squares = (int64_t{1} << square_shift) - 1;
  for (const int32_t factor : row) {
    if (factor > max_factor || factor < -max_factor) return std::nullopt;
    squares += int64_t{factor} * factor;
  }
  return SumNode{{squares >> square_shift}, factor_tree().leaf_hasher().add(view_of(row)).finish()};
}

SumNode custody_leaf(const Signature& salt, std::span<const int32_t> row) {
  // Were the salt hashed before the row, an attester could hand SHA-256's state after it to a helper, who could then
  // answer for it without learning the salt. Mixed into every block, the salt is known to whoever does the hashing.
  Hasher leaf = custody_tree().leaf_hasher();
  const ByteView bytes = view_of(row);
  for (size_t first = 0; first < bytes.size(); first += Signature::size) {
    Signature block;
    bytes.copy(reinterpret_cast<char*>(block.bytes.data()), Signature::size, first);
    for (size_t index = 0; index < Signature::size; ++index) block.bytes[index] ^= salt.bytes[index];
    leaf.add(block);
  }
  return {{}, leaf.finish()};
}

std::optional<SumNode> error_leaf(const ScoredVote& vote, std::span<const int32_t> u_row,
                                  std::span<const int32_t> v_row) {
  const uint32_t models = model_count(vote.rule);
  const size_t rank = u_row.size() / models;
  __int128_t squared_error = 0;
  int64_t predicted = 0;
  for (uint32_t model = 0; model < models; ++model) {
    const int64_t fitted = dot_product(u_row.subspan(model * rank, rank), v_row.subspan(model * rank, rank));
    if (model == vote.fold) predicted = std::clamp(fitted, -one, one);
    if (is_fitted_to(vote.rule, model, vote.fold)) {
      const int64_t residual = vote.value * one - fitted;
      squared_error += __int128_t{residual} * residual;
    }
  }
  // An error that large is 2^19 on a single vote, where all-zero factors give at most 15.
  const __int128_t weighted = (squared_error * vote.weight) >> square_shift;
  if (weighted > INT64_MAX) return std::nullopt;
  SumNode leaf;
  leaf.sums[fitted_error] = static_cast<int64_t>(weighted) / static_cast<int64_t>(Amount::units_per_token);
  leaf.sums[prediction] = predicted;
  leaf.sums[prediction_square] = predicted * predicted;
  leaf.sums[prediction_times_vote] = predicted * vote.value;
  leaf.hash = error_tree().leaf_hasher().add(view_of(std::span(leaf.sums))).finish();
  return leaf;
}

std::optional<uint64_t> rsbe(const SumNode& u_root, const SumNode& v_root, const SumNode& error_root, uint64_t lambda) {
  const int64_t error = error_root.sums[fitted_error];
  if (error < 0 || u_root.sums[0] < 0 || v_root.sums[0] < 0) return std::nullopt;
  const __uint128_t norms = static_cast<__uint128_t>(u_root.sums[0]) + static_cast<uint64_t>(v_root.sums[0]);
  const __uint128_t total = ((norms * lambda) >> factor_bits) + static_cast<uint64_t>(error);
  return total > UINT64_MAX ? std::nullopt : std::optional(static_cast<uint64_t>(total));
}

std::vector<std::optional<SumNode>> error_leaves(const Matrix& matrix, const Factors& factors, uint32_t row) {
  std::vector<std::optional<SumNode>> leaves;
  leaves.reserve(matrix.votes(row));
  const uint64_t row_weight = matrix.weight(row);
  for (const Cell cell : matrix.row(row)) __builtin_prefetch(factors.v_row(cell.column()).data());
  for (uint64_t index = matrix.row_starts[row]; index < matrix.row_starts[row + 1]; ++index) {
    const Cell cell = matrix.cells[index];
    leaves.push_back(error_leaf({matrix.rule, row_weight, matrix.folds[index], cell.value()}, factors.u_row(row),
                                factors.v_row(cell.column())));
  }
  return leaves;
}

std::optional<std::vector<SumNode>> all_present(std::span<const std::optional<SumNode>> nodes) {
  std::vector<SumNode> present;
  present.reserve(nodes.size());
  for (const auto& node : nodes) {
    if (!node) return std::nullopt;
    present.push_back(*node);
  }
  return present;
}

std::optional<SumNode> error_node_over(std::span<const std::optional<SumNode>> nodes) {
  auto present = all_present(nodes);
  return present ? error_tree().reduce(*present) : std::nullopt;
}

std::optional<SumNode> row_error_node(const Matrix& matrix, const Factors& factors, uint32_t row) {
  return error_node_over(error_leaves(matrix, factors, row));
}

}  // namespace crosscheck::scoring
