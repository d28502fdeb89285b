#include "solver/factor.h"

#include <oneapi/tbb/parallel_for.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace crosscheck::solver {
namespace {

constexpr size_t rows_per_block = 4096;

// Every process goes through all the rows: that costs less than sending them would.
template <class Work>
void for_each_block(std::span<PaddedRow> rows, const Work& work) {
  tbb::parallel_for(size_t{0}, rows.size(), rows_per_block, [&](size_t first) {
    work(first, rows.subspan(first, std::min(rows_per_block, rows.size() - first)));
  });
}

}  // namespace

Factor::Factor(SparseRows votes, std::vector<float> ridges, Cluster& cluster)
    : cluster_(cluster), votes_(std::move(votes)), ridges_(std::move(ridges)), rows_(ridges_.size()) {}

void Factor::randomise(size_t rank, uint64_t seed) {
  // Rows of about unit length, like the votes that they are to predict.
  const float step = std::sqrt(3 / static_cast<float>(rank)) / 128;
  for_each_block(rows_, [&](size_t first, std::span<PaddedRow> rows) {
    std::mt19937_64 random(seed + (uint64_t{first} << 32U));
    for (size_t row = 0; row < rows.size(); ++row) {
      if (votes_.is_empty(first + row)) continue;
      const auto bytes = std::bit_cast<std::array<int8_t, padded_rank>>(std::array{random(), random()});
      for (size_t k = 0; k < rank; ++k) rows[row][k] = (static_cast<float>(bytes[k]) + 0.5F) * step;
    }
  });
}

Factor::Refit Factor::refit(const Factor& fixed, float relaxation) {
  std::vector<Refit> parts(votes_.chunk_count());
  votes_.for_each_chunk([&](const SparseRows::Chunk& chunk) {
    const std::span<PaddedRow> rows = rows_.subspan(chunk.first_row, chunk.row_count);
    const Regressions regressions{.starts = chunk.starts,
                                  .observations = votes_.observations(),
                                  .ridges = std::span(ridges_).subspan(chunk.first_row)};
    parts[chunk.index].sums = refit_rows(regressions, fixed.rows_, relaxation, rows);
    parts[chunk.index].penalty = penalty_gram(rows, regressions.ridges);
  });
  cluster_.pool<PaddedRow>(rows_, votes_.row_shares());
  cluster_.pool<Refit>(parts, votes_.chunk_shares());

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
  for_each_block(rows_, [&](size_t /*first*/, std::span<PaddedRow> rows) { transform_rows(transform, rows); });
}

double Factor::sum_of_squared_targets() const {
  std::vector<double> parts(votes_.chunk_count());
  votes_.for_each_chunk([&](const SparseRows::Chunk& chunk) {
    double sum = 0;
    for (size_t i = chunk.starts.front(); i < chunk.starts.back(); ++i) {
      sum += double{votes_.observations()[i].target} * votes_.observations()[i].target;
    }
    parts[chunk.index] = sum;
  });
  cluster_.pool<double>(parts, votes_.chunk_shares());
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

}  // namespace crosscheck::solver
