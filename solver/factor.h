#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "solver/kernels.h"

namespace crosscheck::solver {

/// U or V of one model, with the regression that each of its rows solves. The work is shared out
/// between threads in chunks that depend on the data alone, and summed in order, so results are the
/// same bit for bit on any number of threads.
class Factor {
 public:
  struct Refit {
    RefitSums sums;
    Gram penalty{};  // of the new rows
  };

  /// All rows start as zeros. See Regressions for the arguments.
  Factor(std::vector<size_t> starts, std::vector<Observation> observations, std::vector<float> ridges);

  /// The other factor of the same model, whose rows all have this ridge.
  Factor transposed(size_t row_count, float ridge) const;

  /// Gives random values to the rows that have observations.
  void randomise(size_t rank, uint64_t seed);
  Refit refit(const Factor& fixed, float relaxation);
  void transform(const Square& transform);

  std::span<const PaddedRow> rows() const { return rows_; }
  double sum_of_squared_targets() const;

 private:
  template <class Work>
  void for_each_chunk(const Work& work);

  std::vector<size_t> starts_;
  std::vector<Observation> observations_;
  std::vector<float> ridges_;
  std::vector<PaddedRow> rows_;
  std::vector<size_t> chunk_starts_;
};

}  // namespace crosscheck::solver
