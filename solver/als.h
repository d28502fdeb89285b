#pragma once

#include <memory>

#include "solver/algorithm.h"
#include "solver/cluster.h"

namespace crosscheck::solver {

/// The default algorithm. On one kind of processor, a search that runs to convergence gives the same factors bit for
/// bit with any number of threads, and a fold's factors do not depend on the values of the votes in that fold.
class AlternatingLeastSquares final : public Algorithm {
 public:
  Result<Solution> solve(const scoring::Matrix& matrix, const Options& options) override;
};

/// The same search, and the same factors, shared between processes that all make this call with the same matrix and
/// options. Only the first one's deadline and stop count, and only it is given the factors.
Result<Solution> solve_together(const scoring::Matrix& matrix, const Options& options, Cluster& cluster);

/// What commands and services solve with: AlternatingLeastSquares, unless the program has put another in its place
/// before starting any thread.
std::shared_ptr<Algorithm>& default_algorithm();

}  // namespace crosscheck::solver
