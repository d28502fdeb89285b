#pragma once

#include <gtest/gtest.h>

#include <hwy/targets.h>

#include <functional>
#include <optional>
#include <random>

#include "contracts/scoring/leaves.h"
#include "solver/als.h"

namespace crosscheck::solver {

using scoring::Cell;
using scoring::Matrix;

inline constexpr std::array rules{v1::SCORING_HELD_OUT, v1::SCORING_PAPER};

/// `vote` gives nothing where the voter abstains. Stakes run from 1 to 5.
inline Matrix matrix_of(v1::Scoring rule, uint32_t rows, uint32_t columns,
                        const std::function<std::optional<int>(uint32_t row, uint32_t column)>& vote) {
  Matrix matrix{.rule = rule, .columns = columns};
  for (uint32_t row = 0; row < rows; ++row) {
    std::vector<Cell> cells;
    for (uint32_t column = 0; column < columns; ++column) {
      if (const auto value = vote(row, column)) cells.push_back(Cell::of(column, *value));
    }
    matrix.add_row(Amount::tokens(1 + (row % 5)), cells);
  }
  matrix.fix(sha256("folds"));
  return matrix;
}

/// Two camps and some noise. The first voter votes on everything, the others on about half.
inline Matrix two_camps(v1::Scoring rule, uint32_t rows, uint32_t columns) {
  std::mt19937 random(rows);
  return matrix_of(rule, rows, columns, [&](uint32_t row, uint32_t column) -> std::optional<int> {
    if (row > 0 && random() % 2 == 0) return std::nullopt;
    if (random() % 4 == 0) return static_cast<int>(random() % 3) - 1;
    return (column % 2 == 0) == (row % 3 == 0 && column % 3 == 0) ? 1 : -1;
  });
}

inline Solution solved(const Matrix& matrix, const Options& options = {}) {
  return AlternatingLeastSquares().solve(matrix, options).value();
}

/// In the chain's arithmetic.
inline double judged_rsbe(const Matrix& matrix, const Solution& solution) {
  const scoring::Factors factors = to_fixed_point(matrix, solution).value();
  SumNode u;
  SumNode v;
  SumNode errors;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    u.sums[0] += scoring::factor_leaf(factors.u_row(row)).value().sums[0];
    errors.sums[0] += scoring::row_error_node(matrix, factors, row).value().sums[scoring::fitted_error];
  }
  for (uint32_t column = 0; column < matrix.columns; ++column) {
    v.sums[0] += scoring::factor_leaf(factors.v_row(column)).value().sums[0];
  }
  return scoring::rsbe_as_number(scoring::rsbe(u, v, errors, matrix.lambda).value());
}

inline void on_every_instruction_set(const std::function<void()>& check) {
  for (int64_t targets = hwy::SupportedTargets() & HWY_TARGETS; targets != 0; targets &= targets - 1) {
    const int64_t target = targets & -targets;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace crosscheck::solver
