#include "solver/factor.h"

#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace crosscheck::solver {
namespace {

// Work is counted in observations. Solving a row takes about as long as summing this many.
constexpr size_t work_per_row = 16;
constexpr size_t work_per_chunk = 1 << 15;
// Whole batches for the widest vectors.
constexpr size_t chunk_row_step = 16;

std::vector<size_t> find_chunk_starts(std::span<const size_t> starts) {
  const size_t row_count = starts.size() - 1;
  const auto work_before = [&](size_t row) { return starts[row] + (row * work_per_row); };
  std::vector<size_t> chunk_starts{0};
  for (size_t row = chunk_row_step; row < row_count; row += chunk_row_step) {
    if (work_before(row) - work_before(chunk_starts.back()) >= work_per_chunk) {
      chunk_starts.push_back(row);
    }
  }
  chunk_starts.push_back(row_count);
  return chunk_starts;
}

}  // namespace

Factor::Factor(std::vector<size_t> starts, std::vector<Observation> observations, std::vector<float> ridges)
    : starts_(std::move(starts)),
      observations_(std::move(observations)),
      ridges_(std::move(ridges)),
      rows_(ridges_.size()),
      chunk_starts_(find_chunk_starts(starts_)) {}

Factor Factor::transposed(size_t row_count, float ridge) const {
  std::vector<size_t> starts(row_count + 1);
  for (const Observation& observation : observations_) ++starts[observation.other + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::vector<size_t> next = starts;
  std::vector<Observation> observations(observations_.size());
  for (uint32_t row = 0; row < rows_.size(); ++row) {
    for (size_t i = starts_[row]; i < starts_[row + 1]; ++i) {
      const Observation& observation = observations_[i];
      observations[next[observation.other]++] = {.other = row, .target = observation.target};
    }
  }
  return {std::move(starts), std::move(observations), std::vector(row_count, ridge)};
}

void Factor::randomise(size_t rank, uint64_t seed) {
  std::mt19937_64 random(seed);
  // Rows of about unit length, like the votes that they are to predict.
  const float bound = std::sqrt(3 / static_cast<float>(rank));
  std::uniform_real_distribution<float> entry(-bound, bound);
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (starts_[row] == starts_[row + 1]) continue;
    for (size_t k = 0; k < rank; ++k) rows_[row][k] = entry(random);
  }
}

template <class Work>
void Factor::for_each_chunk(const Work& work) {
  tbb::parallel_for(size_t{0}, chunk_starts_.size() - 1, [&](size_t chunk) {
    const size_t first = chunk_starts_[chunk];
    work(chunk, first, std::span(rows_).subspan(first, chunk_starts_[chunk + 1] - first));
  });
}

Factor::Refit Factor::refit(const Factor& fixed, float relaxation) {
  std::vector<Refit> parts(chunk_starts_.size() - 1);
  for_each_chunk([&](size_t chunk, size_t first, std::span<PaddedRow> rows) {
    const Regressions regressions{.starts = std::span(starts_).subspan(first),
                                  .observations = observations_,
                                  .ridges = std::span(ridges_).subspan(first)};
    parts[chunk].sums = refit_rows(regressions, fixed.rows_, relaxation, rows);
    parts[chunk].penalty = penalty_gram(rows, regressions.ridges);
  });

  Refit total;
  for (const Refit& part : parts) {
    total.sums += part.sums;
    for (size_t r = 0; r < padded_rank; ++r) {
      for (size_t c = 0; c <= r; ++c) total.penalty[r][c] += part.penalty[r][c];
    }
  }
  return total;
}

void Factor::transform(const Square& transform) {
  for_each_chunk(
      [&](size_t /*chunk*/, size_t /*first*/, std::span<PaddedRow> rows) { transform_rows(transform, rows); });
}

double Factor::sum_of_squared_targets() const {
  double sum = 0;
  for (const Observation& observation : observations_) {
    sum += double{observation.target} * observation.target;
  }
  return sum;
}

}  // namespace crosscheck::solver
