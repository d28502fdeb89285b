#include "solver/lower_bound.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "contracts/scoring/leaves.h"
#include "solver/spectral_norm.h"
#include "solver/threads.h"

namespace crosscheck::solver {
namespace {

// The judge rounds each fit, which can bring it this much nearer to the vote at no cost.
constexpr double fit_rounding = 0.5 / (1 << scoring::factor_bits);

struct DualSums {
  double with_votes = 0;    // the sum of y r, less |y| fit_rounding
  double over_weights = 0;  // the sum of y^2 / w
};

// Writes y = w (r - U . V) for each of a row's votes that the model is fitted to.
DualSums weigh_residuals(const scoring::Matrix& matrix, const scoring::Factors& factors, uint32_t model, uint32_t row,
                         std::span<float> residuals) {
  DualSums sums;
  const double weight = weight_of(matrix, row);
  if (weight == 0) return sums;
  const size_t offset = size_t{model} * factors.rank;
  const int32_t* u = factors.u_row(row).data() + offset;
  const uint64_t end = matrix.row_starts[row + 1];
  for (uint64_t i = matrix.row_starts[row]; i < end; ++i) {
    constexpr uint64_t look_ahead = 16;
    const scoring::Cell later = matrix.cells[std::min<uint64_t>(i + look_ahead, matrix.cells.size() - 1)];
    __builtin_prefetch(factors.v_row(later.column()).data() + offset);
    if (!scoring::is_fitted_to(matrix.rule, model, matrix.folds[i])) continue;
    const int32_t* v = factors.v_row(matrix.cells[i].column()).data() + offset;
    int64_t fit = 0;
    for (size_t k = 0; k < factors.rank; ++k) fit += int64_t{u[k]} * v[k];
    constexpr double unit = 1.0 / static_cast<double>(uint64_t{1} << (2 * scoring::factor_bits));
    const double vote = matrix.cells[i].value();
    residuals[i] = static_cast<float>(weight * (vote - (static_cast<double>(fit) * unit)));
    sums.with_votes += (residuals[i] * vote) - (std::abs(residuals[i]) * fit_rounding);
    sums.over_weights += double{residuals[i]} * residuals[i];
  }
  sums.over_weights /= weight;
  return sums;
}

// |U|^2 + |V|^2 is at least twice the nuclear norm of X = U V^T, so the penalty is at least 2 <Y, X> for any Y whose
// largest singular value is at most lambda. And w (r - x)^2 + 2 y x is at least 2 y r - y^2 / w. At the optimum of
// unlimited rank the weighted residuals are such a Y, and nothing is lost. Elsewhere they must be scaled.
double bound_for_model(const scoring::Matrix& matrix, const scoring::Factors& factors, uint32_t model,
                       const Options& options) {
  const LargeArray<float> residuals(matrix.cells.size());
  std::vector<DualSums> parts(matrix.rows());
  tbb::parallel_for(uint32_t{0}, matrix.rows(),
                    [&](uint32_t row) { parts[row] = weigh_residuals(matrix, factors, model, row, residuals); });
  DualSums sums;
  for (const DualSums& part : parts) {
    sums.with_votes += part.with_votes;
    sums.over_weights += part.over_weights;
  }
  if (sums.with_votes <= 0) return 0;

  const auto targets = [&](uint32_t row, std::span<float> of_row) {
    std::ranges::copy(residuals.subspan(matrix.row_starts[row], of_row.size()), of_row.begin());
  };
  const Cluster alone;
  const double norm = spectral_norm_ceiling(SparseRows::by_voter(matrix, model, targets, alone),
                                            SparseRows::by_relation(matrix, model, targets, alone), options);
  const double scale = std::min(lambda_of(matrix) / norm, sums.with_votes / sums.over_weights);
  return scale * ((2 * sums.with_votes) - (scale * sums.over_weights));
}

}  // namespace

double rsbe_lower_bound(const scoring::Matrix& matrix, const scoring::Factors& factors, const Options& options) {
  double bound = 0;
  with_threads(options.threads, [&] {
    for (uint32_t model = 0; model < factors.models && !options.must_stop(); ++model) {
      bound += bound_for_model(matrix, factors, model, options);
    }
  });
  // The judge also rounds down each vote's error, and the penalty.
  return std::max(bound - scoring::rsbe_as_number(matrix.cells.size() + 1), 0.0);
}

}  // namespace crosscheck::solver
