#include "solver/als.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <optional>

#include "solver/model.h"
#include "solver/threads.h"

namespace crosscheck::solver {
namespace {

// Below this, one fold has too few chunks to keep the threads busy. Above it, folds swept at once crowd each other out
// of the cache.
constexpr size_t votes_to_sweep_folds_in_turn = 2'000'000;

// The models advance in step, so that a search cut short has served every fold alike.
void search(const scoring::Matrix& matrix, const Options& options, Cluster& cluster, Solution& solution) {
  const auto began = std::chrono::steady_clock::now();
  std::vector<std::optional<Model>> models(solution.models);
  const auto converged = [](const std::optional<Model>& model) { return model && model->converged(); };
  const auto must_stop = [&] { return cluster.agree(options.must_stop()); };
  const auto advance = [&](uint32_t index) {
    std::optional<Model>& model = models[index];
    if (converged(model) || must_stop()) return;
    if (!model) model.emplace(matrix, index, options, cluster);
    model->sweep();
  };
  while (!solution.converged && solution.sweeps < options.max_sweeps && !must_stop()) {
    if (cluster.size() > 1 || matrix.cells.size() >= votes_to_sweep_folds_in_turn) {
      for (uint32_t index = 0; index < solution.models; ++index) advance(index);
    } else {
      tbb::parallel_for(uint32_t{0}, solution.models, advance);
    }
    ++solution.sweeps;
    solution.converged = std::ranges::all_of(models, converged);
    if (!std::ranges::all_of(models, [](const auto& model) { return model.has_value(); })) continue;
    Progress& progress = solution.history.emplace_back(Progress::since(began));
    for (const std::optional<Model>& model : models) progress.rsbe += model->rsbe();
  }
  if (cluster.place() != 0) return;
  solution.make_room_for(matrix);
  for (const std::optional<Model>& model : models) {
    if (model) model->copy_into(solution);
  }
}

}  // namespace

Result<Solution> solve_together(const scoring::Matrix& matrix, const Options& options, Cluster& cluster) {
  CROSSCHECK_TRY(check_rank(options.rank));
  invariant(matrix.folds.size() == matrix.cells.size(), "a matrix is fixed before it is solved");
  Solution solution{.models = scoring::model_count(matrix.rule), .rank = options.rank};
  if (matrix.cells.empty()) {
    solution.make_room_for(matrix);
    solution.converged = true;
    return solution;
  }
  if (matrix.lambda == 0) return reject(Code::out_of_range, "lambda is 0: the matrix's voters have no stake");
  with_threads(options.threads, [&] { search(matrix, options, cluster, solution); });
  return solution;
}

Result<Solution> AlternatingLeastSquares::solve(const scoring::Matrix& matrix, const Options& options) {
  Cluster alone;
  return solve_together(matrix, options, alone);
}

std::shared_ptr<Algorithm>& default_algorithm() {
  static std::shared_ptr<Algorithm> algorithm = std::make_shared<AlternatingLeastSquares>();
  return algorithm;
}

}  // namespace crosscheck::solver
