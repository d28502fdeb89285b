#include "solver/model.h"

#include <cmath>

#include "solver/rebalance.h"

namespace crosscheck::solver {
namespace {

static_assert(padded_rank >= scoring::max_rank);

// Stepping past each row's optimum anticipates the other factor's next move, which saves most of the sweeps.
constexpr float over_relaxation = 1.6F;

// A voter with no weight keeps no votes, so any scale serves for it.
float scale_of(const scoring::Matrix& matrix, uint32_t row) {
  const double weight = weight_of(matrix, row);
  return weight == 0 ? 1 : std::sqrt(static_cast<float>(weight));
}

SparseRows::Targets scaled_votes(const scoring::Matrix& matrix) {
  return [&matrix](uint32_t row, std::span<float> targets) {
    const float scale = scale_of(matrix, row);
    std::ranges::transform(matrix.row(row), targets.begin(),
                           [scale](scoring::Cell cell) { return scale * static_cast<float>(cell.value()); });
  };
}

std::vector<float> voters_ridges(const scoring::Matrix& matrix) {
  std::vector ridges(matrix.rows(), static_cast<float>(lambda_of(matrix)));
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const float scale = scale_of(matrix, row);
    ridges[row] /= scale * scale;
  }
  return ridges;
}

double trace(const Gram& gram) {
  double sum = 0;
  for (size_t k = 0; k < padded_rank; ++k) sum += gram[k][k];
  return sum;
}

}  // namespace

Model::Model(const scoring::Matrix& matrix, uint32_t index, const Options& options, Cluster& cluster)
    : matrix_(matrix),
      index_(index),
      rank_(options.rank),
      u_(SparseRows::by_voter(matrix, index, scaled_votes(matrix), cluster), voters_ridges(matrix), cluster),
      v_(SparseRows::by_relation(matrix, index, scaled_votes(matrix), cluster),
         std::vector(matrix.columns, static_cast<float>(lambda_of(matrix))), cluster),
      rsbe_of_zeros_(u_.sum_of_squared_targets()),
      rsbe_(rsbe_of_zeros_),
      convergence_(options.tolerance) {
  v_.randomise(rank_, (options.seed * scoring::held_out_folds) + index);
}

void Model::sweep() {
  // The random start is no guide to where the optimum lies.
  const float relaxation = fitted_ ? over_relaxation : 1;
  fitted_ = true;
  const Factor::Refit of_u = u_.refit(v_, relaxation);
  const Factor::Refit of_v = v_.refit(u_, relaxation);
  rsbe_ = rsbe_of_zeros_ - of_v.sums.explained + trace(of_u.penalty);
  convergence_.record(of_u.sums.gain + of_v.sums.gain, rsbe_);
  if (const auto rebalancing = find_rebalancing(of_u.penalty, of_v.penalty, rank_)) {
    u_.transform(rebalancing->for_u);
    v_.transform(rebalancing->for_v);
  }
}

void Model::copy_into(Solution& solution) const {
  for (uint32_t row = 0; row < matrix_.rows(); ++row) {
    const float scale = scale_of(matrix_, row);
    for (size_t k = 0; k < rank_; ++k) solution.u[solution.place(row, index_) + k] = u_.rows()[row][k] / scale;
  }
  for (size_t column = 0; column < matrix_.columns; ++column) {
    std::copy_n(v_.rows()[column].begin(), rank_, &solution.v[solution.place(column, index_)]);
  }
}

}  // namespace crosscheck::solver
