#pragma once

#include "solver/algorithm.h"

namespace crosscheck::solver {

/// The defaults are the News Graph paper's.
struct SbsvdGrid {
  std::vector<uint32_t> ranks{6, 8, 10, 12, 14};
  std::vector<double> betas{0, 0.005, 0.01, 0.02};
  double learning_rate = 0.005;
  uint32_t repetitions = 1000;
};

struct SbsvdTrial {
  uint32_t rank = 0;
  double beta = 0;
  /// Infinite if the descent diverged.
  double rsbe = 0;
};

struct SbsvdSearch {
  /// By rank, then beta.
  std::vector<SbsvdTrial> trials;
  SbsvdTrial best;
  Solution solution;
};

/// The paper's algorithm: stochastic gradient descent from a random start, for each rank and beta of a grid. The
/// options' rank, tolerance and limit on sweeps play no part. A search that is cut short skips the ranks not yet begun.
Result<SbsvdSearch> search_sbsvd(const scoring::Matrix& matrix, const SbsvdGrid& grid, const Options& options);

/// Gives the search's best solution.
class Sbsvd final : public Algorithm {
 public:
  explicit Sbsvd(SbsvdGrid grid = {}) : grid_(std::move(grid)) {}

  Result<Solution> solve(const scoring::Matrix& matrix, const Options& options) override;

 private:
  SbsvdGrid grid_;
};

}  // namespace crosscheck::solver
