#pragma once

#include "contracts/scoring/rules.h"

namespace crosscheck::scoring {

inline constexpr uint32_t max_columns = uint32_t{1} << 30U;

/// One vote of a row, as it is stored, hashed and sent: column * 4 + value + 1.
struct Cell {
  uint32_t packed = 0;

  static Cell of(uint32_t column, int value) { return {column * 4 + static_cast<uint32_t>(value + 1)}; }
  uint32_t column() const { return packed / 4; }
  int value() const { return static_cast<int>(packed % 4) - 1; }
};

/// A cycle's votes, row by row, with all that fixes the problem that solvers compete on.
struct Matrix {
  v1::Scoring rule = v1::SCORING_HELD_OUT;
  /// Some may have no votes.
  uint32_t columns = 0;
  /// Row i has the cells from row_starts[i] up to row_starts[i + 1], in the order that they were cast.
  std::vector<uint64_t> row_starts{0};
  std::vector<Cell> cells;
  std::vector<Amount> stakes;
  /// fix() sets these two. There is a fold for each cell.
  std::vector<uint8_t> folds;
  uint64_t lambda = 0;

  void add_row(Amount stake, std::span<const Cell> votes);
  /// Deals the folds and works out lambda, once every row is there.
  void fix(const Hash& fold_seed);

  uint32_t rows() const { return static_cast<uint32_t>(stakes.size()); }
  uint32_t votes(uint32_t row) const { return static_cast<uint32_t>(row_starts[row + 1] - row_starts[row]); }
  std::span<const Cell> row(uint32_t index) const { return std::span(cells).subspan(row_starts[index], votes(index)); }
  /// In millionths.
  uint64_t weight(uint32_t row) const { return scoring::weight(rule, stakes[row], votes(row)); }
};

/// The next link of the hash chain over a cycle's rows. The first follows an empty `digest`.
Hash extend_matrix_digest(ByteView digest, const Address& voter, Amount stake, std::span<const Cell> votes);

/// A solution in fixed point. A row of U or V holds its models side by side: `rank` factors for each.
struct Factors {
  uint32_t models = 0;
  uint32_t rank = 0;
  std::vector<int32_t> u;
  std::vector<int32_t> v;

  size_t width() const { return size_t{models} * rank; }
  std::span<const int32_t> u_row(size_t row) const { return std::span(u).subspan(row * width(), width()); }
  std::span<const int32_t> v_row(size_t column) const { return std::span(v).subspan(column * width(), width()); }
};

/// Reads little-endian integers or cells; bytes left over at the end are ignored.
template <class T>
std::vector<T> unpack(ByteView bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace crosscheck::scoring
