#pragma once

#include "solver/algorithm.h"

namespace crosscheck::solver {

/// The default algorithm. On one kind of processor, a search that runs to convergence gives the same factors bit for
/// bit with any number of threads, and a fold's factors do not depend on the values of the votes in that fold.
class AlternatingLeastSquares final : public Algorithm {
 public:
  Result<Solution> solve(const scoring::Matrix& matrix, const Options& options) override;
};

}  // namespace crosscheck::solver
