#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// The solver's inner loops. Each is compiled for several instruction sets, of which the best that
/// the processor has is chosen at run time.
namespace crosscheck::solver {

inline constexpr size_t padded_rank = 16;

/// One row of factors, which fills one cache line. Entries past the rank are zero and stay so.
struct alignas(64) PaddedRow : std::array<float, padded_rank> {};

using Square = std::array<PaddedRow, padded_rank>;

/// A sum of outer products. Only the lower triangle has meaning.
using Gram = std::array<std::array<double, padded_rank>, padded_rank>;

struct Observation {
  uint32_t other = 0;  // a row of the factor that is held fixed
  float target = 0;
};

/// Independent ridge regressions against the rows y of one fixed factor. Regression i seeks the x
/// that minimises  sum (target - x . y[other])^2 + ridges[i] |x|^2.
struct Regressions {
  std::span<const size_t> starts;  // of each one's observations, and the end of the last
  std::span<const Observation> observations;
  std::span<const float> ridges;  // all above zero
};

struct RefitSums {
  double gain = 0;       // how far the step lowered the regressions' total loss
  double explained = 0;  // how far that loss now lies below the sum of squared targets

  RefitSums& operator+=(const RefitSums& other) {
    gain += other.gain;
    explained += other.explained;
    return *this;
  }
};

/// Moves each row `relaxation` times the way to its optimum. Between 0 and 2 the loss never rises.
RefitSums refit_rows(const Regressions& regressions, std::span<const PaddedRow> fixed, float relaxation,
                     std::span<PaddedRow> rows);

/// The sum of ridges[i] x_i x_i^T, whose trace is the penalty on these rows.
Gram penalty_gram(std::span<const PaddedRow> rows, std::span<const float> ridges);

/// Replaces each row x by x T.
void transform_rows(const Square& transform, std::span<PaddedRow> rows);

}  // namespace crosscheck::solver
