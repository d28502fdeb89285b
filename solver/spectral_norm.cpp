#include "solver/spectral_norm.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

// Power iteration and Lanczos' method both approach the largest eigenvalue e of A = Y Y^T from below, so neither gives
// a bound. But Lanczos' k-th vector is p(A) q for the start q and a known polynomial p, and has length 1. So
// |p(e)| <= 1 / c, where c is the length of q's part along e's eigenvector. Past its last root p only rises, and e
// cannot lie beyond the point where it reaches 1 / c. A random start is all but sure to have a c that is not tiny.
//
// A vector here is 16 columns side by side. That costs little more than one, and makes a tiny c far less likely.
namespace crosscheck::solver {
namespace {

// Before the start is scaled, c^2 is chi-squared with 16 degrees of freedom, and lies below x with a chance under
// (x / 2)^8 / 8!. For this x that is 10^-12.
constexpr double least_squared_part = 0.238;
// Covers the rounding of single precision.
constexpr double rounding_margin = 1e-4;
constexpr double wanted_precision = 2e-4;
// A large matrix gets fewer steps. After 20, the ceiling is within about 1% of the value.
constexpr size_t observation_budget = 40'000'000;
constexpr size_t least_steps = 20;
constexpr size_t most_steps = 400;

// Four floats that are added or multiplied at once. GCC and Clang compile this for any processor.
using Quad = float __attribute__((vector_size(4 * sizeof(float))));
constexpr size_t quads_per_row = sizeof(PaddedRow) / sizeof(Quad);

// The recurrence  lengths[j] q[j + 1] = (A - shifts[j]) q[j] - lengths[j - 1] q[j - 1].
struct Recurrence {
  std::vector<double> shifts;
  std::vector<double> lengths;

  // Whether x lies past the last root, which is where every polynomial so far is positive, and p(x) > height.
  bool exceeds(double x, double height) const {
    double ratio = 1;
    double logarithm = 0;
    for (size_t j = 0; j < shifts.size(); ++j) {
      const double pivot = x - shifts[j] - (j == 0 ? 0 : lengths[j - 1] / ratio);
      if (pivot <= 0) return false;
      ratio = pivot / lengths[j];
      logarithm += std::log(ratio);
    }
    return logarithm > std::log(height);
  }

  // By bisection, from above.
  double point_of(double height) const {
    double low = 0;
    double high = shifts[0] + lengths[0];
    while (!exceeds(high, height)) high *= 2;
    for (int i = 0; i < 48; ++i) {
      const double middle = (low + high) / 2;
      (exceeds(middle, height) ? high : low) = middle;
    }
    return high;
  }
};

// Row `index` of a chunk, times the rows of `vector`.
[[gnu::always_inline]] inline PaddedRow row_times(const SparseRows& matrix, const SparseRows::Chunk& chunk,
                                                  size_t index, const PaddedRow* vector) {
  constexpr size_t look_ahead = 32;
  // Adding whole blocks keeps a long sum's rounding error small.
  constexpr size_t block = 256;
  const std::span<const Observation> observations = matrix.observations();
  const size_t end = chunk.starts[index + 1];
  PaddedRow total{};
  for (size_t first = chunk.starts[index]; first < end; first += block) {
    std::array<Quad, quads_per_row> sums{};
    for (size_t i = first; i < std::min(end, first + block); ++i) {
      __builtin_prefetch(vector + observations[std::min(i + look_ahead, observations.size() - 1)].other);
      const auto row = std::bit_cast<std::array<Quad, quads_per_row>>(vector[observations[i].other]);
#pragma GCC unroll 4
      for (size_t k = 0; k < quads_per_row; ++k) sums[k] += observations[i].target * row[k];
    }
    const auto part = std::bit_cast<PaddedRow>(sums);
    for (size_t k = 0; k < padded_rank; ++k) total[k] += part[k];
  }
  return total;
}

// Sets each row of `result` to make(chunk, index in the chunk, row), and gives the sum of their squares.
template <class Make>
double fill_rows(const SparseRows& matrix, std::span<PaddedRow> result, const Make& make) {
  std::vector<double> parts(matrix.chunk_count());
  matrix.for_each_chunk([&](const SparseRows::Chunk& chunk) {
    std::array<double, padded_rank> squares{};
    for (size_t index = 0; index < chunk.row_count; ++index) {
      const PaddedRow row = make(chunk, index, chunk.first_row + index);
      for (size_t k = 0; k < padded_rank; ++k) squares[k] += double{row[k]} * row[k];
      result[chunk.first_row + index] = row;
    }
    parts[chunk.index] = std::accumulate(squares.begin(), squares.end(), 0.0);
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

double fill_with_noise(const SparseRows& matrix, std::span<PaddedRow> rows, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  double squares = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (matrix.is_empty(row)) continue;
    for (float& entry : rows[row]) {
      entry = normal(random);
      squares += double{entry} * entry;
    }
  }
  return squares;
}

}  // namespace

double spectral_norm_ceiling(const SparseRows& by_row, const SparseRows& by_column, const Options& options) {
  if (by_row.observations().empty()) return 0;
  LargeArray<PaddedRow> current(by_row.row_count());
  LargeArray<PaddedRow> previous(by_row.row_count());
  const LargeArray<PaddedRow> halfway(by_column.row_count());
  // The vectors are kept with these lengths, and scaled as they are used.
  double length = std::sqrt(fill_with_noise(by_row, current, options.seed));
  double previous_length = 1;
  const double height = length / std::sqrt(least_squared_part);
  const size_t steps = std::clamp(observation_budget / by_row.observations().size(), least_steps, most_steps);

  Recurrence recurrence;
  double ceiling = INFINITY;
  for (size_t step = 0; step < steps && !options.must_stop(); ++step) {
    const auto scale = static_cast<float>(1 / length);
    const double shift = fill_rows(by_column, halfway, [&](const auto& chunk, size_t index, size_t /*row*/) {
      PaddedRow product = row_times(by_column, chunk, index, current.data());
      for (float& entry : product) entry *= scale;
      return product;
    });
    const auto of_current = static_cast<float>(shift / length);
    const auto of_previous = static_cast<float>(length / previous_length);
    const double squares = fill_rows(by_row, previous, [&](const auto& chunk, size_t index, size_t row) {
      PaddedRow next = row_times(by_row, chunk, index, halfway.data());
      for (size_t k = 0; k < padded_rank; ++k) {
        next[k] -= (of_current * current[row][k]) + (of_previous * previous[row][k]);
      }
      return next;
    });
    std::swap(current, previous);
    previous_length = std::exchange(length, std::sqrt(squares));
    if (shift == 0 && step == 0) return 0;

    // What is left of a vector that cancelled is rounding, whose true length may be this much.
    const double least_length = 1e-7 * shift;
    recurrence.shifts.push_back(shift);
    recurrence.lengths.push_back(std::max(length, least_length));
    ceiling = std::min(ceiling, recurrence.point_of(height));
    if (length <= least_length || !recurrence.exceeds(ceiling * (1 - wanted_precision), 0)) break;
  }
  return std::sqrt(ceiling) * (1 + rounding_margin);
}

}  // namespace crosscheck::solver
