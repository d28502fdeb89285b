#pragma once

#include <chrono>
#include <stop_token>
#include <vector>

#include "contracts/scoring/matrix.h"
#include "core/error.h"

namespace crosscheck::solver {

struct Options {
  /// From 1 to scoring::max_rank.
  uint32_t rank = scoring::max_rank;
  /// 0 uses every core.
  uint32_t threads = 0;
  uint64_t seed = 1;
  /// Stop once the RSBE is expected to fall by less than this share of itself.
  double tolerance = 1e-4;
  /// Ends a search whose tolerance is finer than single precision can meet.
  uint32_t max_sweeps = 10'000;
  /// At the deadline, or when asked to stop, an algorithm returns the best solution that it has.
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  std::stop_token stop;

  bool must_stop() const { return stop.stop_requested() || std::chrono::steady_clock::now() >= deadline; }
};

/// How far a search had come, by its own floating-point count.
struct Progress {
  double seconds = 0;
  double rsbe = 0;

  static Progress since(std::chrono::steady_clock::time_point began, double rsbe = 0) {
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(), rsbe};
  }
};

/// Laid out as scoring::Factors is: a row of U or V holds its models side by side, `rank` factors for each.
struct Solution {
  uint32_t models = 0;
  uint32_t rank = 0;
  std::vector<float> u;
  std::vector<float> v;
  /// False if the search was cut short.
  bool converged = false;
  uint32_t sweeps = 0;
  /// After each sweep; for SBSVD, the best so far after each rank that it tried. An algorithm may leave it empty.
  std::vector<Progress> history;

  /// Sizes U and V, with zeros.
  void make_room_for(const scoring::Matrix& matrix);
  /// Where one model's factors for a row of U or V begin.
  size_t place(size_t row, uint32_t model) const { return ((row * models) + model) * rank; }
};

/// Lambda and a voter's weight as the RSBE's formula has them, and not in the chain's units.
double lambda_of(const scoring::Matrix& matrix);
double weight_of(const scoring::Matrix& matrix, uint32_t row);

/// A way to factorise a cycle's matrix. Trees, bids and their defence are the solver service's work.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  /// Seeks the factors with the least RSBE. Matrix::fix has been called.
  virtual Result<Solution> solve(const scoring::Matrix& matrix, const Options& options) = 0;
};

Verdict check_rank(uint32_t rank);

/// Rounds any algorithm's solution to the chain's fixed point, with zeros for the columns that no row uses. Refuses
/// one that has the wrong shape for the matrix, or a factor that is out of range or not a number.
Result<scoring::Factors> to_fixed_point(const scoring::Matrix& matrix, const Solution& solution);

}  // namespace crosscheck::solver
