#include "solver/sbsvd.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <random>

#include "solver/descent_kernel.h"
#include "solver/large_array.h"
#include "solver/threads.h"

namespace crosscheck::solver {
namespace {

// The paper says only that the start is random.
constexpr float start_deviation = 0.1F;

// In a random order, which also lets the processor overlap steps, as neighbours seldom share a row.
std::vector<DescentStep> order_steps(const scoring::Matrix& matrix, uint32_t model, uint64_t seed) {
  std::vector<DescentStep> steps;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const auto weight = static_cast<float>(weight_of(matrix, row));
    for (uint64_t i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; ++i) {
      if (!scoring::is_fitted_to(matrix.rule, model, matrix.folds[i])) continue;
      steps.push_back({row, matrix.cells[i].column(), static_cast<float>(matrix.cells[i].value()), weight});
    }
  }
  std::ranges::shuffle(steps, std::mt19937_64(seed));
  return steps;
}

// U or V of one model, once for each beta.
class FactorsByBeta {
 public:
  FactorsByBeta(size_t rows, size_t rank) : rank_(rank), lines_(rows * lines_for_rank(rank)) {}

  std::span<PaddedRow> lines() { return lines_; }
  size_t rows() const { return lines_.size() / lines_for_rank(rank_); }
  float& at(size_t row, size_t k, size_t lane) const {
    const size_t place = (k * betas_at_once) + lane;
    return lines_[(row * lines_for_rank(rank_)) + (place / padded_rank)][place % padded_rank];
  }

  // Does nothing to a row that has its start. Every beta gets the same.
  void start(size_t row, std::mt19937_64& random) {
    if (at(row, 0, 0) != 0) return;
    std::normal_distribution<float> normal(0, start_deviation);
    for (size_t k = 0; k < rank_; ++k) std::fill_n(&at(row, k, 0), betas_at_once, normal(random));
  }

 private:
  size_t rank_;
  LargeArray<PaddedRow> lines_;
};

// One model at one rank.
class Descent {
 public:
  Descent(const scoring::Matrix& matrix, const DescentPass& pass, uint64_t seed)
      : pass_(pass), u_(matrix.rows(), pass.rank), v_(matrix.columns, pass.rank) {
    std::mt19937_64 random(seed);
    // A row that no vote reaches would keep its start, and only add to the penalty.
    for (const DescentStep& step : pass.steps) {
      u_.start(step.row, random);
      v_.start(step.column, random);
    }
  }

  void repeat() { descend(pass_, u_.lines(), v_.lines()); }

  double rsbe(size_t lane, double lambda) const {
    double sum = 0;
    for (const DescentStep& step : pass_.steps) {
      double residual = step.vote;
      for (size_t k = 0; k < pass_.rank; ++k) residual -= u_.at(step.row, k, lane) * v_.at(step.column, k, lane);
      sum += step.weight * residual * residual;
    }
    for (const FactorsByBeta* factors : {&u_, &v_}) {
      for_each_factor(*factors, lane, [&](size_t, size_t, float factor) { sum += lambda * factor * factor; });
    }
    return std::isfinite(sum) ? sum : INFINITY;
  }

  void copy_into(Solution& solution, uint32_t model, size_t lane) const {
    const auto into = [&](std::vector<float>& factors) {
      return [&](size_t row, size_t k, float factor) { factors[solution.place(row, model) + k] = factor; };
    };
    for_each_factor(u_, lane, into(solution.u));
    for_each_factor(v_, lane, into(solution.v));
  }

 private:
  template <class Visit>
  void for_each_factor(const FactorsByBeta& factors, size_t lane, const Visit& visit) const {
    for (size_t row = 0, rows = factors.rows(); row < rows; ++row) {
      for (size_t k = 0; k < pass_.rank; ++k) visit(row, k, factors.at(row, k, lane));
    }
  }

  DescentPass pass_;
  FactorsByBeta u_;
  FactorsByBeta v_;
};

class GridSearch {
 public:
  GridSearch(const scoring::Matrix& matrix, const SbsvdGrid& grid, const Options& options)
      : matrix_(matrix), grid_(grid), options_(options) {
    for (uint32_t model = 0; model < scoring::model_count(matrix.rule); ++model) {
      steps_.push_back(order_steps(matrix, model, options.seed));
    }
  }

  SbsvdSearch run() {
    // The costliest rank goes first, so that the threads finish together.
    std::vector<uint32_t> ranks = grid_.ranks;
    std::ranges::sort(ranks, std::greater());
    std::atomic<size_t> next = 0;
    tbb::parallel_for(size_t{0}, ranks.size(), [&](size_t /*task*/) {
      const size_t index = next++;
      for (size_t first = 0; first < grid_.betas.size(); first += betas_at_once) {
        if ((index > 0 || first > 0) && options_.must_stop()) return;
        try_betas(ranks[index],
                  std::span(grid_.betas).subspan(first, std::min(betas_at_once, grid_.betas.size() - first)));
      }
    });
    std::ranges::sort(search_.trials, {}, [](const SbsvdTrial& trial) { return std::pair(trial.rank, trial.beta); });
    search_.solution.converged = !options_.must_stop();
    return std::move(search_);
  }

 private:
  void try_betas(uint32_t rank, std::span<const double> betas) {
    DescentPass pass{.rank = rank, .learning_rate = static_cast<float>(grid_.learning_rate)};
    for (size_t lane = 0; lane < betas.size(); ++lane) pass.betas[lane] = static_cast<float>(betas[lane]);
    std::vector<Descent> descents;
    for (const std::vector<DescentStep>& steps : steps_) {
      pass.steps = steps;
      descents.emplace_back(matrix_, pass, (options_.seed * scoring::held_out_folds) + descents.size());
    }
    uint32_t repetitions = 0;
    for (; repetitions < grid_.repetitions && !options_.must_stop(); ++repetitions) {
      tbb::parallel_for(size_t{0}, descents.size(), [&](size_t model) { descents[model].repeat(); });
    }

    const std::scoped_lock lock(mutex_);
    Solution& solution = search_.solution;
    for (size_t lane = 0; lane < betas.size(); ++lane) {
      SbsvdTrial& trial = search_.trials.emplace_back(SbsvdTrial{.rank = rank, .beta = betas[lane]});
      for (const Descent& descent : descents) trial.rsbe += descent.rsbe(lane, lambda_of(matrix_));
      // Ties go to the lower rank, whichever finished first.
      if (std::pair(trial.rsbe, rank) >= std::pair(search_.best.rsbe, search_.best.rank)) continue;
      search_.best = trial;
      solution.models = static_cast<uint32_t>(descents.size());
      solution.rank = rank;
      solution.sweeps = repetitions;
      solution.make_room_for(matrix_);
      for (uint32_t model = 0; model < solution.models; ++model) descents[model].copy_into(solution, model, lane);
    }
    if (std::isfinite(search_.best.rsbe)) solution.history.push_back(Progress::since(began_, search_.best.rsbe));
  }

  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  const scoring::Matrix& matrix_;
  const SbsvdGrid& grid_;
  const Options& options_;
  std::vector<std::vector<DescentStep>> steps_;
  std::mutex mutex_;
  SbsvdSearch search_{.best = {.rsbe = INFINITY}};
};

}  // namespace

Result<SbsvdSearch> search_sbsvd(const scoring::Matrix& matrix, const SbsvdGrid& grid, const Options& options) {
  if (grid.ranks.empty() || grid.betas.empty()) {
    return reject(Code::out_of_range, "SBSVD needs at least one rank and one beta to try");
  }
  for (const uint32_t rank : grid.ranks) CROSSCHECK_TRY(check_rank(rank));
  invariant(matrix.folds.size() == matrix.cells.size(), "a matrix is fixed before it is solved");
  SbsvdSearch search;
  with_threads(options.threads, [&] { search = GridSearch(matrix, grid, options).run(); });
  if (!std::isfinite(search.best.rsbe)) {
    return reject(Code::out_of_range, "SBSVD diverged at a learning rate of {}; use the default algorithm",
                  grid.learning_rate);
  }
  return search;
}

Result<Solution> Sbsvd::solve(const scoring::Matrix& matrix, const Options& options) {
  auto search = search_sbsvd(matrix, grid_, options);
  CROSSCHECK_TRY(search);
  return std::move(search->solution);
}

}  // namespace crosscheck::solver
