#include "solver/sbsvd.h"

#include <gtest/gtest.h>

#include "tests/solver/matrices.h"
#include "tests/solver/reference.h"

namespace crosscheck::solver {
namespace {

TEST(Sbsvd, ReturnsTheBestOfItsGridWithItsTrueRsbe) {
  for (const v1::Scoring rule : rules) {
    const Matrix matrix = two_camps(rule, 40, 30);
    const SbsvdGrid grid{.ranks = {1, 4, 7}, .betas = {0, 0.01, 0.02, 0.1, 1}, .repetitions = 100};
    const SbsvdSearch search = search_sbsvd(matrix, grid, {}).value();
    ASSERT_EQ(search.trials.size(), 15U);
    EXPECT_EQ(search.best.rsbe, std::ranges::min(search.trials, {}, &SbsvdTrial::rsbe).rsbe);
    EXPECT_EQ(search.solution.rank, search.best.rank);
    EXPECT_NEAR(testing::Reference(matrix, search.solution).rsbe() / search.best.rsbe, 1, 1e-5);
    EXPECT_EQ(Sbsvd(grid).solve(matrix, {.threads = 1}).value().u, search.solution.u);
  }
}

TEST(Sbsvd, ComesCloseToTheOptimumOnVotesOfBothSignsAndUnequalStakes) {
  const Matrix matrix = two_camps(v1::SCORING_PAPER, 40, 30);
  const double optimum = testing::Reference(matrix, solved(matrix, {.rank = 2})).rsbe();
  EXPECT_NEAR(search_sbsvd(matrix, {.ranks = {2}}, {}).value().best.rsbe / optimum, 1, 0.02);
}

TEST(Sbsvd, GivesEachBetaWhatItWouldGetAloneOnEveryInstructionSet) {
  const Matrix matrix = two_camps(v1::SCORING_PAPER, 20, 20);
  const SbsvdGrid grid{.ranks = {3, 6, 11, 16}, .betas = {0, 0.1, 0.5, 2}, .repetitions = 30};
  std::vector<double> alone;
  for (const uint32_t rank : grid.ranks) {
    for (const double beta : grid.betas) {
      alone.push_back(search_sbsvd(matrix, {.ranks = {rank}, .betas = {beta}, .repetitions = 30}, {})->best.rsbe);
    }
  }
  on_every_instruction_set([&] {
    const SbsvdSearch search = search_sbsvd(matrix, grid, {}).value();
    for (size_t i = 0; i < alone.size(); ++i) EXPECT_NEAR(search.trials[i].rsbe / alone[i], 1, 1e-3) << i;
  });
}

TEST(Sbsvd, KeepsAFoldsVotesOutOfItsModel) {
  Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 30, 25);
  Sbsvd sbsvd({.ranks = {1}, .betas = {0.01}, .repetitions = 20});
  const Solution before = sbsvd.solve(matrix, {}).value();
  for (size_t i = 0; i < matrix.cells.size(); ++i) {
    if (matrix.folds[i] == 2) matrix.cells[i] = Cell::of(matrix.cells[i].column(), 0);
  }
  const Solution after = sbsvd.solve(matrix, {}).value();
  for (size_t i = 0; i < before.u.size(); ++i) EXPECT_EQ(before.u[i] == after.u[i], i % before.models == 2) << i;
}

TEST(Sbsvd, StopsAtItsDeadlineAndRefusesWhatCannotWork) {
  const Matrix matrix = two_camps(v1::SCORING_PAPER, 30, 25);
  const Solution late = Sbsvd().solve(matrix, {.deadline = std::chrono::steady_clock::now()}).value();
  EXPECT_FALSE(late.converged);
  EXPECT_TRUE(to_fixed_point(matrix, late));
  EXPECT_FALSE(search_sbsvd(matrix, {.ranks = {}}, {}));
  EXPECT_FALSE(search_sbsvd(matrix, {.ranks = {17}}, {}));
  EXPECT_FALSE(search_sbsvd(matrix, {.learning_rate = 10, .repetitions = 10}, {}));
}

}  // namespace
}  // namespace crosscheck::solver
