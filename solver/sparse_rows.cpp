#include "solver/sparse_rows.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

namespace crosscheck::solver {
namespace {

// Work is counted in observations. Solving a row takes about as long as summing this many.
constexpr size_t work_per_row = 16;
constexpr size_t work_per_chunk = 1 << 15;
// Whole batches for the widest vectors.
constexpr size_t chunk_row_step = 16;
// Each slab of voters needs a counter for every relation.
constexpr size_t max_slabs = 8;

// Finds which of a voter's votes a model is fitted to. Folds fall at random, so a branch on them would be mispredicted.
class FittedVotes {
 public:
  FittedVotes(const scoring::Matrix& matrix, uint32_t model) : matrix_(matrix), model_(model) {}

  // Their places in the row. A voter with no weight has none.
  std::span<const uint32_t> places(uint32_t row) {
    if (matrix_.weight(row) == 0) return {};
    const auto folds = std::span(matrix_.folds).subspan(matrix_.row_starts[row], matrix_.votes(row));
    places_.resize(std::max(places_.size(), folds.size()));
    const v1::Scoring rule = matrix_.rule;
    const uint32_t model = model_;
    size_t count = 0;
    for (uint32_t place = 0; place < folds.size(); ++place) {
      places_[count] = place;
      count += scoring::is_fitted_to(rule, model, folds[place]) ? 1 : 0;
    }
    return std::span(places_).first(count);
  }

  // Calls visit(column, target) for each.
  template <class Visit>
  void for_each(uint32_t row, const SparseRows::Targets& targets, const Visit& visit) {
    const std::span<const scoring::Cell> cells = matrix_.row(row);
    targets_.resize(std::max(targets_.size(), cells.size()));
    targets(row, std::span(targets_).first(cells.size()));
    for (const uint32_t place : places(row)) visit(cells[place].column(), targets_[place]);
  }

 private:
  const scoring::Matrix& matrix_;
  uint32_t model_;
  std::vector<uint32_t> places_;
  std::vector<float> targets_;
};

size_t slab_count() { return std::min(max_slabs, static_cast<size_t>(tbb::this_task_arena::max_concurrency())); }

// Calls work(slab, row, votes) for each voter. A slab is a run of voters that one thread takes in order.
template <class Work>
void for_each_voter(const scoring::Matrix& matrix, uint32_t model, size_t slabs, const Work& work) {
  tbb::parallel_for(size_t{0}, slabs, [&](size_t slab) {
    FittedVotes votes(matrix, model);
    const size_t end = matrix.rows() * (slab + 1) / slabs;
    for (auto row = static_cast<uint32_t>(matrix.rows() * slab / slabs); row < end; ++row) work(slab, row, votes);
  });
}

}  // namespace

SparseRows::SparseRows(std::vector<uint32_t> counts, const Cluster& cluster)
    : place_(cluster.place()), counts_(std::move(counts)) {
  size_t work = 0;
  for (size_t row = 0; row < counts_.size(); ++row) {
    if (row % chunk_row_step == 0 && work >= work_per_chunk) {
      chunk_starts_.push_back(row);
      work = 0;
    }
    work += counts_[row] + work_per_row;
  }
  chunk_starts_.push_back(counts_.size());

  for (size_t place = 1; place <= cluster.size(); ++place) {
    chunk_shares_.push_back(chunk_count() * place / cluster.size());
  }
  for (const size_t chunk : chunk_shares_) row_shares_.push_back(chunk_starts_[chunk]);
  starts_.reserve(end_row() - first_row() + 1);
  for (size_t row = first_row(); row < end_row(); ++row) starts_.push_back(starts_.back() + counts_[row]);
  observations_ = LargeArray<Observation>(starts_.back());
}

SparseRows SparseRows::by_voter(const scoring::Matrix& matrix, uint32_t model, const Targets& targets,
                                const Cluster& cluster) {
  std::vector<uint32_t> counts(matrix.rows());
  for_each_voter(matrix, model, slab_count(), [&](size_t /*slab*/, uint32_t row, FittedVotes& votes) {
    counts[row] = static_cast<uint32_t>(votes.places(row).size());
  });
  SparseRows rows(std::move(counts), cluster);
  rows.for_each_chunk([&](const Chunk& chunk) {
    FittedVotes votes(matrix, model);
    Observation* next = rows.observations_.data() + chunk.starts.front();
    for (size_t row = chunk.first_row; row < chunk.first_row + chunk.row_count; ++row) {
      votes.for_each(static_cast<uint32_t>(row), targets,
                     [&](uint32_t column, float target) { *next++ = {.other = column, .target = target}; });
    }
  });
  return rows;
}

SparseRows SparseRows::by_relation(const scoring::Matrix& matrix, uint32_t model, const Targets& targets,
                                   const Cluster& cluster) {
  const size_t slabs = slab_count();
  std::vector cursors(slabs, std::vector<size_t>(matrix.columns));
  for_each_voter(matrix, model, slabs, [&](size_t slab, uint32_t row, FittedVotes& votes) {
    const std::span<const scoring::Cell> cells = matrix.row(row);
    for (const uint32_t place : votes.places(row)) ++cursors[slab][cells[place].column()];
  });
  std::vector<uint32_t> counts(matrix.columns);
  for (const std::vector<size_t>& in_slab : cursors) {
    for (size_t column = 0; column < counts.size(); ++column) counts[column] += static_cast<uint32_t>(in_slab[column]);
  }
  SparseRows rows(std::move(counts), cluster);

  // Each slab's votes follow the last slab's, so the order is the same however many there are.
  const size_t first = rows.first_row();
  const size_t end = rows.end_row();
  size_t start = 0;
  for (size_t column = first; column < end; ++column) {
    for (std::vector<size_t>& in_slab : cursors) start += std::exchange(in_slab[column], size_t{start});
  }
  Observation* const observations = rows.observations_.data();
  for_each_voter(matrix, model, slabs, [&](size_t slab, uint32_t row, FittedVotes& votes) {
    size_t* const next = cursors[slab].data();
    votes.for_each(row, targets, [&](uint32_t column, float target) {
      if (column >= first && column < end) observations[next[column]++] = {.other = row, .target = target};
    });
  });
  return rows;
}

void SparseRows::for_each_chunk(const std::function<void(const Chunk&)>& work) const {
  tbb::parallel_for(chunk_shares_[place_], chunk_shares_[place_ + 1], [&](size_t index) {
    const size_t first = chunk_starts_[index];
    const size_t count = chunk_starts_[index + 1] - first;
    work({.index = index,
          .first_row = first,
          .row_count = count,
          .starts = std::span(starts_).subspan(first - first_row(), count + 1)});
  });
}

}  // namespace crosscheck::solver
