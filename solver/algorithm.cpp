#include "solver/algorithm.h"

#include <algorithm>
#include <cmath>

namespace crosscheck::solver {
namespace {

Result<std::vector<int32_t>> round_factors(std::string_view name, std::span<const float> factors, size_t rows,
                                           size_t width) {
  if (factors.size() != rows * width) {
    return reject(Code::malformed, "{} has {} factors, but {} rows of {} need {}", name, factors.size(), rows, width,
                  rows * width);
  }
  std::vector<int32_t> rounded(factors.size());
  for (size_t i = 0; i < factors.size(); ++i) {
    const double scaled = double{factors[i]} * (1 << scoring::factor_bits);
    if (std::isnan(scaled) || std::abs(scaled) > scoring::max_factor) {
      return reject(Code::out_of_range, "row {} of {} holds {}, but factors must lie within {} of 0", i / width, name,
                    factors[i], scoring::max_factor >> scoring::factor_bits);
    }
    rounded[i] = static_cast<int32_t>(scaled + std::copysign(0.5, scaled));
  }
  return rounded;
}

}  // namespace

void Solution::make_room_for(const scoring::Matrix& matrix) {
  u.assign(place(matrix.rows(), 0), 0);
  v.assign(place(matrix.columns, 0), 0);
}

double lambda_of(const scoring::Matrix& matrix) {
  return std::ldexp(static_cast<double>(matrix.lambda), -scoring::factor_bits);
}

double weight_of(const scoring::Matrix& matrix, uint32_t row) {
  return static_cast<double>(matrix.weight(row)) / Amount::units_per_token;
}

Result<scoring::Factors> to_fixed_point(const scoring::Matrix& matrix, const Solution& solution) {
  if (solution.models != scoring::model_count(matrix.rule)) {
    return reject(Code::malformed, "the solution has {} models, but this scoring rule needs {}", solution.models,
                  scoring::model_count(matrix.rule));
  }
  CROSSCHECK_TRY(check_rank(solution.rank));
  scoring::Factors factors{.models = solution.models, .rank = solution.rank};
  const size_t width = factors.width();
  auto u = round_factors("U", solution.u, matrix.rows(), width);
  CROSSCHECK_TRY(u);
  auto v = round_factors("V", solution.v, matrix.columns, width);
  CROSSCHECK_TRY(v);
  factors.u = *std::move(u);
  factors.v = *std::move(v);

  std::vector<bool> used(matrix.columns);
  for (const scoring::Cell cell : matrix.cells) used[cell.column()] = true;
  for (size_t column = 0; column < matrix.columns; ++column) {
    if (!used[column]) std::fill_n(&factors.v[column * width], width, 0);
  }
  return factors;
}

Verdict check_rank(uint32_t rank) {
  if (rank >= 1 && rank <= scoring::max_rank) return {};
  return reject(Code::out_of_range, "the rank is {}, but must be from 1 to {}", rank, scoring::max_rank);
}

}  // namespace crosscheck::solver
