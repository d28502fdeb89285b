#include "solver/model.h"

#include <cmath>

#include "solver/rebalance.h"

namespace crosscheck::solver {
namespace {

static_assert(padded_rank >= scoring::max_rank);

// Stepping past each row's optimum anticipates the other factor's next move, which saves most of the sweeps.
constexpr float over_relaxation = 1.6F;

float lambda_of(const scoring::Matrix& matrix) {
  return std::ldexp(static_cast<float>(matrix.lambda), -scoring::factor_bits);
}

// A voter with no weight keeps no votes, so any scale serves for it.
float scale_of(const scoring::Matrix& matrix, uint32_t row) {
  const uint64_t weight = matrix.weight(row);
  return weight == 0 ? 1 : std::sqrt(static_cast<float>(weight) / Amount::units_per_token);
}

Factor voters_factor(const scoring::Matrix& matrix, uint32_t model) {
  std::vector<size_t> starts{0};
  std::vector<Observation> observations;
  std::vector<float> ridges;
  observations.reserve(matrix.cells.size());
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const float scale = scale_of(matrix, row);
    const uint64_t end = matrix.weight(row) == 0 ? 0 : matrix.row_starts[row + 1];
    for (uint64_t i = matrix.row_starts[row]; i < end; ++i) {
      if (!scoring::is_fitted_to(matrix.rule, model, matrix.folds[i])) continue;
      const scoring::Cell cell = matrix.cells[i];
      observations.push_back({.other = cell.column(), .target = scale * static_cast<float>(cell.value())});
    }
    starts.push_back(observations.size());
    ridges.push_back(lambda_of(matrix) / (scale * scale));
  }
  return {std::move(starts), std::move(observations), std::move(ridges)};
}

double trace(const Gram& gram) {
  double sum = 0;
  for (size_t k = 0; k < padded_rank; ++k) sum += gram[k][k];
  return sum;
}

}  // namespace

Model::Model(const scoring::Matrix& matrix, uint32_t index, const Options& options)
    : matrix_(matrix),
      index_(index),
      rank_(options.rank),
      u_(voters_factor(matrix, index)),
      v_(u_.transposed(matrix.columns, lambda_of(matrix))),
      rsbe_of_zeros_(u_.sum_of_squared_targets()),
      convergence_(options.tolerance) {
  v_.randomise(rank_, (options.seed * scoring::held_out_folds) + index);
}

void Model::sweep() {
  // The random start is no guide to where the optimum lies.
  const float relaxation = fitted_ ? over_relaxation : 1;
  fitted_ = true;
  const Factor::Refit of_u = u_.refit(v_, relaxation);
  const Factor::Refit of_v = v_.refit(u_, relaxation);
  convergence_.record(of_u.sums.gain + of_v.sums.gain, rsbe_of_zeros_ - of_v.sums.explained + trace(of_u.penalty));
  if (const auto rebalancing = find_rebalancing(of_u.penalty, of_v.penalty, rank_)) {
    u_.transform(rebalancing->for_u);
    v_.transform(rebalancing->for_v);
  }
}

void Model::copy_into(Solution& solution) const {
  const auto place = [&](size_t row) { return ((row * solution.models) + index_) * rank_; };
  for (uint32_t row = 0; row < matrix_.rows(); ++row) {
    const float scale = scale_of(matrix_, row);
    for (size_t k = 0; k < rank_; ++k) solution.u[place(row) + k] = u_.rows()[row][k] / scale;
  }
  for (size_t column = 0; column < matrix_.columns; ++column) {
    std::copy_n(v_.rows()[column].begin(), rank_, &solution.v[place(column)]);
  }
}

}  // namespace crosscheck::solver
