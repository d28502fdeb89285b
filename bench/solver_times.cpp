// Times the default solver and the lower bound on generated votes, for docs/solver.md.

#include <hwy/targets.h>

#include "lab/viewpoints.h"
#include "solver/als.h"
#include "solver/lower_bound.h"

namespace crosscheck {
namespace {

void time_solver(uint64_t votes, std::string_view instructions) {
  const auto table = lab::generate_viewpoints({.voters = votes / 50, .relations = votes / 25, .votes = votes}).value();
  const scoring::Matrix matrix = lab::to_matrix(table, v1::SCORING_HELD_OUT, Hash{}).matrix;
  auto began = std::chrono::steady_clock::now();
  const solver::Solution solution = solver::AlternatingLeastSquares().solve(matrix, {}).value();
  const double solving_seconds = solver::Progress::since(began).seconds;
  const scoring::Factors factors = solver::to_fixed_point(matrix, solution).value();
  began = std::chrono::steady_clock::now();
  const double share = solver::rsbe_lower_bound(matrix, factors) / solution.history.back().rsbe;
  fmt::print("{} votes, {}: {} sweeps in {:.2f} s; a bound of {:.1f}% of the RSBE in {:.2f} s\n", votes, instructions,
             solution.sweeps, solving_seconds, 100 * share, solver::Progress::since(began).seconds);
}

}  // namespace
}  // namespace crosscheck

int main() {
  for (const uint64_t votes : {1'000'000, 10'000'000}) crosscheck::time_solver(votes, "the best instructions");
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) return 0;
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
  crosscheck::time_solver(1'000'000, "AVX2");
}
