#include "solver/sbsvd.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <random>

#include "solver/quad.h"
#include "solver/sparse_rows.h"
#include "solver/threads.h"

namespace crosscheck::solver {
namespace {

// The paper says only that the start is random.
constexpr float start_deviation = 0.1F;
// Votes are taken by relation and shuffled within runs of this many, so that their rows of V stay in the cache.
constexpr size_t shuffled_run = 2048;

struct Step {
  uint32_t row;
  uint32_t column;
  float vote;
  float weight;
};

std::vector<Step> order_steps(const scoring::Matrix& matrix, uint32_t model, std::mt19937_64& random) {
  const auto values = [&](uint32_t row, std::span<float> targets) {
    std::ranges::transform(matrix.row(row), targets.begin(),
                           [](scoring::Cell cell) { return static_cast<float>(cell.value()); });
  };
  const SparseRows votes = SparseRows::by_relation(matrix, model, values, Cluster());
  std::vector<Step> steps(votes.observations().size());
  votes.for_each_chunk([&](const SparseRows::Chunk& chunk) {
    for (size_t index = 0; index < chunk.row_count; ++index) {
      for (size_t i = chunk.starts[index]; i < chunk.starts[index + 1]; ++i) {
        const auto [row, vote] = votes.observations()[i];
        steps[i] = {row, static_cast<uint32_t>(chunk.first_row + index), vote,
                    static_cast<float>(weight_of(matrix, row))};
      }
    }
  });
  for (size_t first = 0; first < steps.size(); first += shuffled_run) {
    std::ranges::shuffle(std::span(steps).subspan(first, std::min(shuffled_run, steps.size() - first)), random);
  }
  return steps;
}

// One model at one rank. Each lane has its own beta, and all have the same start.
class Descent {
 public:
  Descent(const scoring::Matrix& matrix, std::span<const Step> steps, size_t rank, uint64_t seed)
      : steps_(steps), rank_(rank), u_(matrix.rows() * rank), v_(matrix.columns * rank) {
    std::mt19937_64 random(seed);
    std::normal_distribution<float> normal(0, start_deviation);
    // A row that no vote reaches would keep its start, and only add to the penalty.
    const auto start = [&](Quad* row) {
      if (row[0][0] == 0) std::generate_n(row, rank, [&] { return Quad{} + normal(random); });
    };
    for (const Step& step : steps) {
      start(&u_[step.row * rank]);
      start(&v_[step.column * rank]);
    }
  }

  // The paper prints the squared error in this rule, which has no sign. The gradient has the staked residual.
  void repeat(float learning_rate, Quad betas) {
    const Quad kept = 1 - (learning_rate * betas);
    const size_t rank = rank_;
    for (const Step& step : steps_) {
      Quad* __restrict u = &u_[step.row * rank];
      Quad* __restrict v = &v_[step.column * rank];
      const Quad pull = (learning_rate * step.weight) * (step.vote - dot(u, v));
#pragma GCC unroll 2
      for (size_t k = 0; k < rank; ++k) {
        const Quad old = u[k];
        u[k] = (kept * old) + (pull * v[k]);
        v[k] = (kept * v[k]) + (pull * old);
      }
    }
  }

  double rsbe(size_t lane, double lambda) const {
    double sum = 0;
    for (const Step& step : steps_) {
      const double residual = step.vote - dot(&u_[step.row * rank_], &v_[step.column * rank_])[lane];
      sum += step.weight * residual * residual;
    }
    for (const std::vector<Quad>* factors : {&u_, &v_}) {
      for (const Quad& factor : *factors) sum += lambda * factor[lane] * factor[lane];
    }
    return std::isfinite(sum) ? sum : INFINITY;
  }

  void copy_into(Solution& solution, uint32_t model, size_t lane) const {
    for (const auto& [from, to] : {std::pair{&u_, &solution.u}, std::pair{&v_, &solution.v}}) {
      for (size_t i = 0; i < from->size(); ++i)
        (*to)[solution.place(i / rank_, model) + (i % rank_)] = (*from)[i][lane];
    }
  }

 private:
  // Two sums halve the wait for each addition.
  Quad dot(const Quad* u, const Quad* v) const {
    Quad even{};
    Quad odd{};
    size_t k = 0;
    for (; k + 1 < rank_; k += 2) {
      even += u[k] * v[k];
      odd += u[k + 1] * v[k + 1];
    }
    if (k < rank_) even += u[k] * v[k];
    return even + odd;
  }

  std::span<const Step> steps_;
  size_t rank_;
  std::vector<Quad> u_;
  std::vector<Quad> v_;
};

class GridSearch {
 public:
  GridSearch(const scoring::Matrix& matrix, const SbsvdGrid& grid, const Options& options)
      : matrix_(matrix), grid_(grid), options_(options) {
    for (uint32_t model = 0; model < scoring::model_count(matrix.rule); ++model) {
      std::mt19937_64 random(options.seed);
      steps_.push_back(order_steps(matrix, model, random));
    }
  }

  SbsvdSearch run() {
    // The costliest rank goes first, so that the threads finish together.
    std::vector<uint32_t> ranks = grid_.ranks;
    std::ranges::sort(ranks, std::greater());
    std::atomic<size_t> next = 0;
    tbb::parallel_for(size_t{0}, ranks.size(), [&](size_t /*task*/) {
      const size_t index = next++;
      for (size_t first = 0; first < grid_.betas.size(); first += quad_lanes) {
        if ((index > 0 || first > 0) && options_.must_stop()) return;
        try_betas(ranks[index],
                  std::span(grid_.betas).subspan(first, std::min(quad_lanes, grid_.betas.size() - first)));
      }
    });
    std::ranges::sort(search_.trials, {}, [](const SbsvdTrial& trial) { return std::pair(trial.rank, trial.beta); });
    search_.solution.converged = !options_.must_stop();
    return std::move(search_);
  }

 private:
  void try_betas(uint32_t rank, std::span<const double> betas) {
    Quad lanes{};
    for (size_t lane = 0; lane < betas.size(); ++lane) lanes[lane] = static_cast<float>(betas[lane]);
    std::vector<Descent> descents;
    descents.reserve(steps_.size());
    for (const std::vector<Step>& steps : steps_) {
      descents.emplace_back(matrix_, steps, rank, (options_.seed * scoring::held_out_folds) + descents.size());
    }
    uint32_t repetitions = 0;
    for (; repetitions < grid_.repetitions && !options_.must_stop(); ++repetitions) {
      tbb::parallel_for(size_t{0}, descents.size(),
                        [&](size_t model) { descents[model].repeat(static_cast<float>(grid_.learning_rate), lanes); });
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
  std::vector<std::vector<Step>> steps_;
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
