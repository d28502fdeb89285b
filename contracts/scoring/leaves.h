#pragma once

#include "contracts/scoring/matrix.h"
#include "core/sum_tree.h"

namespace crosscheck::scoring {

/// U and V: a leaf is a row, and its one sum is the sum of its squares.
const SumTreeKind& factor_tree();
/// A leaf is a vote, and a voter's votes form a subtree.
const SumTreeKind& error_tree();
/// A leaf is a row of U or V with an attester's salt. It has no sums.
const SumTreeKind& custody_tree();

/// The sums of the error tree.
enum ErrorSum : uint8_t {
  /// Weighted squared error in the models fitted to the vote, in 2^-24.
  fitted_error,
  /// The prediction p in 2^-16, p squared in 2^-32, and p times the vote in 2^-16.
  prediction,
  prediction_square,
  prediction_times_vote,
};

/// Nothing if a factor is out of range.
std::optional<SumNode> factor_leaf(std::span<const int32_t> row);
SumNode custody_leaf(const Signature& salt, std::span<const int32_t> row);

struct ScoredVote {
  v1::Scoring rule;
  uint64_t weight;
  uint32_t fold;
  int value;
};

/// Both rows have passed factor_leaf. Nothing if the error overflows.
std::optional<SumNode> error_leaf(const ScoredVote& vote, std::span<const int32_t> u_row,
                                  std::span<const int32_t> v_row);

/// From the three roots, in 2^-24. Nothing if a sum is negative or the result overflows.
std::optional<uint64_t> rsbe(const SumNode& u_root, const SumNode& v_root, const SumNode& error_root, uint64_t lambda);
inline double rsbe_as_number(uint64_t rsbe) { return static_cast<double>(rsbe) / (1U << error_bits); }

/// The error leaves of one row.
std::vector<std::optional<SumNode>> error_leaves(const Matrix& matrix, const Factors& factors, uint32_t row);
/// Nothing if any of them is missing.
std::optional<std::vector<SumNode>> all_present(std::span<const std::optional<SumNode>> nodes);
/// The node of the error tree above these. Nothing if one is missing or a sum overflows.
std::optional<SumNode> error_node_over(std::span<const std::optional<SumNode>> nodes);
/// The root of one row's subtree of the error tree. Nothing on overflow.
std::optional<SumNode> row_error_node(const Matrix& matrix, const Factors& factors, uint32_t row);

}  // namespace crosscheck::scoring
