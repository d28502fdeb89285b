#include "solver/als.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include <random>

#include "tests/solver/matrices.h"
#include "tests/solver/reference.h"

namespace crosscheck::solver {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using testing::Reference;

// The share of the RSBE that the reference can still take off.
double room_left(const Matrix& matrix, const Solution& solution, int sweeps = 10) {
  Reference reference(matrix, solution);
  const double before = reference.rsbe();
  reference.sweep(sweeps);
  return (before - reference.rsbe()) / std::max(before, 1e-3);
}

TEST(Als, ReachesTheOptimumThatTheReferenceFindsFromItsOwnStart) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 30, 25);
  const Solution solution = solved(matrix, {.rank = 8});
  Solution start = solution;
  std::mt19937 random(matrix.rows());
  std::ranges::generate(start.v, [&] { return std::normal_distribution<float>()(random); });
  Reference reference(matrix, start);
  reference.sweep(300);
  EXPECT_NEAR(Reference(matrix, solution).rsbe() / reference.rsbe(), 1, 1e-4);
}

TEST(Als, ConvergesAtEveryRankUnderBothRules) {
  for (const v1::Scoring rule : rules) {
    const Matrix matrix = two_camps(rule, 37, 29);
    for (uint32_t rank = 1; rank <= scoring::max_rank; ++rank) {
      const Solution solution = solved(matrix, {.rank = rank});
      EXPECT_TRUE(solution.converged);
      EXPECT_LT(room_left(matrix, solution), 1e-4) << words(rule) << " at rank " << rank;
    }
  }
}

TEST(Als, ConvergesOnEveryInstructionSet) {
  // Rows and columns longer than a block, a capped weight, and a last batch that is not full.
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 181, 141);
  const Solution best = solved(matrix);
  ASSERT_LT(room_left(matrix, best, 3), 1e-4);
  const double optimum = Reference(matrix, best).rsbe();
  on_every_instruction_set([&] { EXPECT_NEAR(Reference(matrix, solved(matrix)).rsbe() / optimum, 1, 1e-4); });
}

TEST(Als, MinimisesWhatTheJudgeComputesAndLosesNothingToRounding) {
  for (const v1::Scoring rule : rules) {
    const Matrix matrix = two_camps(rule, 40, 150);
    const Solution solution = solved(matrix);
    EXPECT_NEAR(judged_rsbe(matrix, solution) / Reference(matrix, solution).rsbe(), 1, 1e-6) << words(rule);
  }
}

TEST(Als, GivesTheSameFactorsOnAnyNumberOfThreads) {
  for (const v1::Scoring rule : rules) {
    const Matrix matrix = two_camps(rule, 700, 500);
    const Solution alone = solved(matrix, {.threads = 1, .tolerance = 1e-2});
    for (const uint32_t threads : {0U, 2U, 64U}) {
      const Solution shared = solved(matrix, {.threads = threads, .tolerance = 1e-2});
      EXPECT_TRUE(shared.u == alone.u && shared.v == alone.v) << threads;
    }
  }
}

TEST(Als, RecordsAnRsbeThatFallsWithEverySweep) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 60, 50);
  const Solution solution = solved(matrix);
  ASSERT_EQ(solution.history.size(), solution.sweeps);
  for (uint32_t sweeps = 1; sweeps < solution.sweeps; ++sweeps) {
    const double rsbe = Reference(matrix, solved(matrix, {.max_sweeps = sweeps})).rsbe();
    EXPECT_LE(rsbe, solution.history[sweeps - 1].rsbe * (1 + 1e-5)) << sweeps;
    EXPECT_GE(rsbe, solution.history[sweeps].rsbe * (1 - 1e-5)) << sweeps;
  }
}

TEST(Als, KeepsAFoldsVotesOutOfItsModel) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 50, 40);
  const Solution before = solved(matrix);
  for (uint32_t fold = 0; fold < scoring::held_out_folds; ++fold) {
    Matrix changed = matrix;
    for (size_t i = 0; i < changed.cells.size(); ++i) {
      if (changed.folds[i] == fold) changed.cells[i] = Cell::of(changed.cells[i].column(), -changed.cells[i].value());
    }
    const Solution after = solved(changed);
    std::set<size_t> moved;
    for (const auto factors : {&Solution::u, &Solution::v}) {
      for (size_t i = 0; i < (before.*factors).size(); ++i) {
        if ((before.*factors)[i] != (after.*factors)[i]) moved.insert(i / before.rank % before.models);
      }
    }
    EXPECT_FALSE(moved.contains(fold));
    EXPECT_EQ(moved.size(), scoring::held_out_folds - 1);
  }
}

TEST(Als, SolvesDegenerateMatrices) {
  using Vote = std::optional<int>;
  for (const v1::Scoring rule : rules) {
    const std::map<std::string, Matrix> matrices{
        {"nothing", matrix_of(rule, 0, 0, {})},
        {"no rows", matrix_of(rule, 0, 5, {})},
        {"one vote", matrix_of(rule, 1, 1, [](auto, auto) { return 1; })},
        {"one voter", matrix_of(rule, 1, scoring::max_row_votes, [](auto, auto column) { return column % 2; })},
        {"all neutral", matrix_of(rule, 20, 12, [](auto, auto) { return 0; })},
        {"unanimous", matrix_of(rule, 3000, 10, [](auto, auto) { return -1; })},
        {"private relations",
         matrix_of(rule, 20, 200, [](auto row, auto column) { return column / 10 == row ? Vote(1) : Vote(); })},
        {"an empty row", matrix_of(rule, 9, 12, [](auto row, auto) { return row == 8 ? Vote() : Vote(1); })},
    };
    for (const auto& [name, matrix] : matrices) {
      SCOPED_TRACE(name + " under " + words(rule));
      const Solution solution = solved(matrix);
      EXPECT_TRUE(solution.converged);
      EXPECT_TRUE(to_fixed_point(matrix, solution));
      if (matrix.rows() == 0) continue;
      EXPECT_LT(room_left(matrix, solution, 1), 1e-4);
    }
  }
}

TEST(Als, StaysAccurateOnAHugeColumnOfIdenticalVotes) {
  // The best fit shrinks the one singular value s by lambda, which costs 2 s lambda - lambda^2.
  Matrix matrix{.rule = v1::SCORING_PAPER, .columns = 2};
  for (int row = 0; row < 100'000; ++row)
    matrix.add_row(Amount::tokens(1), std::array{Cell::of(0, 1), Cell::of(1, -1)});
  matrix.fix(Hash{});
  const double optimum = (2 * std::sqrt(200'000) * 0.1) - 0.01;
  EXPECT_NEAR(Reference(matrix, solved(matrix)).rsbe() / optimum, 1, 1e-3);
}

TEST(Als, LeavesUnusedColumnsAsZeros) {
  Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 30, 25);
  matrix.columns += 3;
  const Solution solution = solved(matrix);
  EXPECT_THAT(std::vector(solution.v.end() - (3 * 4 * 16), solution.v.end()), Each(0));
}

TEST(Als, ReturnsAUsableSolutionWhenCutShort) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 30, 25);
  std::stop_source stop;
  stop.request_stop();
  for (const Options& options : {Options{.deadline = std::chrono::steady_clock::now()}, {.stop = stop.get_token()}}) {
    const Solution solution = solved(matrix, options);
    EXPECT_FALSE(solution.converged);
    EXPECT_EQ(solution.sweeps, 0);
    EXPECT_TRUE(to_fixed_point(matrix, solution));
  }
}

TEST(Als, StopsAtADeadlineThatFallsInMidSearch) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 400, 300);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  const Solution solution = solved(matrix, {.tolerance = -1, .deadline = deadline});
  EXPECT_FALSE(solution.converged);
  EXPECT_LT(solution.sweeps, 10'000);
  EXPECT_TRUE(to_fixed_point(matrix, solution));
}

TEST(Als, RefusesARankOutOfRange) {
  for (const uint32_t rank : {0U, 17U}) {
    const auto solution = AlternatingLeastSquares().solve(two_camps(v1::SCORING_PAPER, 3, 3), {.rank = rank});
    ASSERT_FALSE(solution);
    EXPECT_THAT(solution.error().detail, HasSubstr("from 1 to 16"));
  }
}

class FixedPoint : public ::testing::Test {
 protected:
  std::string refusal() const {
    const auto factors = to_fixed_point(matrix, solution);
    return factors ? "accepted" : factors.error().detail;
  }

  Matrix matrix = matrix_of(v1::SCORING_PAPER, 1, 2,
                            [](auto, auto column) { return column == 0 ? std::optional(1) : std::nullopt; });
  Solution solution{.models = 1, .rank = 2, .u = {0.6F / 65536, -128}, .v = {-1.6F / 65536, 0.25F, 7, 7}};
};

TEST_F(FixedPoint, RoundsToTheNearestAndClearsUnusedColumns) {
  const scoring::Factors factors = to_fixed_point(matrix, solution).value();
  EXPECT_EQ(factors.u, (std::vector{1, -scoring::max_factor}));
  EXPECT_EQ(factors.v, (std::vector{-2, 16384, 0, 0}));
}

TEST_F(FixedPoint, RefusesFactorsThatTheJudgeWould) {
  for (const float factor : {128.01F, -INFINITY, NAN}) {
    solution.v[1] = factor;
    EXPECT_THAT(refusal(), HasSubstr("row 0 of V holds"));
  }
}

TEST_F(FixedPoint, RefusesTheWrongShape) {
  solution.u.pop_back();
  EXPECT_THAT(refusal(), HasSubstr("U has 1 factors"));
  solution.rank = 17;
  EXPECT_THAT(refusal(), HasSubstr("the rank is 17"));
  solution.models = 4;
  EXPECT_THAT(refusal(), HasSubstr("4 models"));
}

}  // namespace
}  // namespace crosscheck::solver
