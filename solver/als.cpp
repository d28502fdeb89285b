#include "solver/als.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <optional>

#include "solver/model.h"

namespace crosscheck::solver {
namespace {

// Ends a search whose tolerance is finer than single precision can meet.
constexpr uint32_t max_sweeps = 10'000;

bool must_stop(const Options& options) {
  return options.stop.stop_requested() || std::chrono::steady_clock::now() >= options.deadline;
}

// The models advance in step, so that a search cut short has served every fold alike.
void search(const scoring::Matrix& matrix, const Options& options, Solution& solution) {
  std::vector<std::optional<Model>> models(solution.models);
  const auto converged = [](const std::optional<Model>& model) { return model && model->converged(); };
  while (!solution.converged && solution.sweeps < max_sweeps && !must_stop(options)) {
    tbb::parallel_for(uint32_t{0}, solution.models, [&](uint32_t index) {
      std::optional<Model>& model = models[index];
      if (converged(model) || must_stop(options)) return;
      if (!model) model.emplace(matrix, index, options);
      model->sweep();
    });
    ++solution.sweeps;
    solution.converged = std::ranges::all_of(models, converged);
  }
  for (const std::optional<Model>& model : models) {
    if (model) model->copy_into(solution);
  }
}

}  // namespace

Result<Solution> AlternatingLeastSquares::solve(const scoring::Matrix& matrix, const Options& options) {
  CROSSCHECK_TRY(check_rank(options.rank));
  invariant(matrix.folds.size() == matrix.cells.size(), "a matrix is fixed before it is solved");
  Solution solution{.models = scoring::model_count(matrix.rule), .rank = options.rank};
  const size_t width = size_t{solution.models} * solution.rank;
  solution.u.resize(matrix.rows() * width);
  solution.v.resize(matrix.columns * width);
  if (matrix.cells.empty()) {
    solution.converged = true;
    return solution;
  }
  if (matrix.lambda == 0) return reject(Code::out_of_range, "lambda is 0: the matrix's voters have no stake");

  const auto cores = static_cast<uint32_t>(tbb::info::default_concurrency());
  tbb::task_arena arena(static_cast<int>(options.threads == 0 ? cores : std::min(options.threads, cores)));
  arena.execute([&] { search(matrix, options, solution); });
  return solution;
}

}  // namespace crosscheck::solver
