#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "solver/sparse_rows.h"

namespace crosscheck::solver {

/// U or V of one model, with the regression that each of its rows solves. Threads and processes take whole chunks,
/// whose sums are added in order, so results are the same bit for bit on any number of either.
class Factor {
 public:
  struct Refit {
    RefitSums sums;
    Gram penalty{};  // of the new rows
  };

  /// All rows start as zeros. See Regressions for the ridges.
  Factor(SparseRows votes, std::vector<float> ridges, Cluster& cluster);

  /// Gives random values to the rows that have observations.
  void randomise(size_t rank, uint64_t seed);
  Refit refit(const Factor& fixed, float relaxation);
  void transform(const Square& transform);

  std::span<const PaddedRow> rows() const { return rows_; }
  double sum_of_squared_targets() const;

 private:
  Cluster& cluster_;
  SparseRows votes_;
  std::vector<float> ridges_;
  /// Every process has them all.
  LargeArray<PaddedRow> rows_;
};

}  // namespace crosscheck::solver
