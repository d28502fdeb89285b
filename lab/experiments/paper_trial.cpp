#include "lab/experiments/paper_trial.h"

#include <numeric>

namespace crosscheck::lab {

Verdict run_paper_trial(const PaperGraph& graph, const StudyOptions& options, PaperTrial& trial) {
  trial.request.seed = options.seed;
  const auto table = generate_paper_votes(graph, trial.request);
  CROSSCHECK_TRY(table);
  const auto [matrix, voters] = to_matrix(*table, v1::SCORING_PAPER, Hash{});
  const auto search =
      solver::search_sbsvd(matrix, {.repetitions = options.repetitions}, {.threads = 1, .seed = options.seed});
  CROSSCHECK_TRY(search);
  trial.grid = search->trials;
  trial.best = search->best;
  const solver::Solution& solution = search->solution;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    GroupErrors& group = table->voters[voters[row]].kind == "honest" ? trial.honest : trial.adversaries;
    ++group.voters;
    const float* u = &solution.u[solution.place(row, 0)];
    for (const scoring::Cell cell : matrix.row(row)) {
      const double fit = std::inner_product(u, u + solution.rank, &solution.v[solution.place(cell.column(), 0)], 0.0);
      ++group.votes;
      group.squared_votes += cell.value() * cell.value();
      group.squared_errors += std::pow(cell.value() - fit, 2);
    }
  }
  return {};
}

}  // namespace crosscheck::lab
