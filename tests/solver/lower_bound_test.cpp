#include "solver/lower_bound.h"

#include <gtest/gtest.h>

#include <numbers>

#include "solver/spectral_norm.h"
#include "tests/solver/matrices.h"
#include "tests/solver/reference.h"

namespace crosscheck::solver {
namespace {

double bound_from(const Matrix& matrix, const Solution& solution, const Options& options = {}) {
  return rsbe_lower_bound(matrix, to_fixed_point(matrix, solution).value(), options);
}

double ceiling_of(const Matrix& matrix, const SparseRows::Targets& targets, uint64_t seed) {
  return spectral_norm_ceiling(SparseRows::by_voter(matrix, 0, targets, Cluster()),
                               SparseRows::by_relation(matrix, 0, targets, Cluster()), {.seed = seed});
}

TEST(SpectralNorm, IsNeverUnderstatedWhereSingularValuesCrowdTogether) {
  // The singular values of this band of ones are 2 cos(k pi / (2 n + 2)), so iteration creeps up on the largest.
  constexpr uint32_t rows = 1500;
  Matrix band{.rule = v1::SCORING_PAPER, .columns = rows + 1};
  for (uint32_t row = 0; row < rows; ++row) {
    band.add_row(Amount::tokens(1), std::array{Cell::of(row, 1), Cell::of(row + 1, 1)});
  }
  band.fix(Hash{});
  const double norm = 2 * std::cos(std::numbers::pi / ((2 * rows) + 2));
  for (uint64_t seed = 0; seed < 3; ++seed) {
    const double ceiling = ceiling_of(band, [](uint32_t, std::span<float> row) { std::ranges::fill(row, 1); }, seed);
    EXPECT_GE(ceiling, norm);
    EXPECT_LT(ceiling, norm * 1.001);
  }
}

TEST(SpectralNorm, FindsOneValueThatHidesJustAboveManyEqualOnes) {
  constexpr uint32_t rows = 50'000;
  Matrix diagonal{.rule = v1::SCORING_PAPER, .columns = rows};
  for (uint32_t row = 0; row < rows; ++row) diagonal.add_row(Amount::tokens(1), std::array{Cell::of(row, 1)});
  diagonal.fix(Hash{});
  for (const float largest : {1.0F, 1.0003F, 1.01F, 50.0F}) {
    const auto targets = [&](uint32_t row, std::span<float> entries) { entries[0] = row == 7 ? largest : 1; };
    const double ceiling = ceiling_of(diagonal, targets, 1);
    EXPECT_GE(ceiling, largest);
    EXPECT_LT(ceiling, largest * 1.001);
  }
}

TEST(LowerBound, MeetsTheRsbeWhereTheRankIsEnough) {
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 60, 16);
  const Solution solution = solved(matrix, {.tolerance = 1e-8});
  const double rsbe = testing::Reference(matrix, solution).rsbe();
  EXPECT_LE(bound_from(matrix, solution), rsbe);
  EXPECT_GT(bound_from(matrix, solution), rsbe * 0.999);
}

TEST(LowerBound, FromPoorFactorsStaysBelowTheBestSolution) {
  for (const v1::Scoring rule : rules) {
    const Matrix matrix = two_camps(rule, 40, 16);
    const double best = testing::Reference(matrix, solved(matrix, {.tolerance = 1e-7})).rsbe();
    for (const uint32_t rank : {1U, 3U, 16U}) {
      for (const uint32_t sweeps : {0U, 1U, 4U, 100U}) {
        const double bound = bound_from(matrix, solved(matrix, {.rank = rank, .max_sweeps = sweeps}));
        EXPECT_LE(bound, best) << words(rule) << ", rank " << rank << ", " << sweeps << " sweeps";
        EXPECT_GT(bound, 0) << words(rule) << ", rank " << rank << ", " << sweeps << " sweeps";
      }
    }
  }
}

// A lone voter is best left unfitted, so the bound is tight and the least rounding would show.
TEST(LowerBound, AllowsForTheJudgesRounding) {
  const Matrix matrix = matrix_of(v1::SCORING_HELD_OUT, 1, 131, [](auto, auto) { return 1; });
  Solution solution{.models = scoring::held_out_folds, .rank = 1};
  solution.make_room_for(matrix);
  const double bound = bound_from(matrix, solution);
  const double of_zeros = judged_rsbe(matrix, solution);
  EXPECT_LE(bound, of_zeros);
  EXPECT_GT(bound, of_zeros * 0.9999);
  // Each fit is a little over half a unit, and counts as a whole one.
  std::ranges::fill(solution.u, 0.01F);
  std::ranges::fill(solution.v, 0.00084F);
  ASSERT_LT(judged_rsbe(matrix, solution), of_zeros);
  EXPECT_LE(bound, judged_rsbe(matrix, solution));
}

TEST(LowerBound, IsZeroWithNothingToFitOrNoTime) {
  for (const Matrix& matrix : {matrix_of(v1::SCORING_HELD_OUT, 0, 0, {}),
                               matrix_of(v1::SCORING_HELD_OUT, 20, 12, [](auto, auto) { return 0; })}) {
    EXPECT_EQ(bound_from(matrix, solved(matrix)), 0);
  }
  const Matrix matrix = two_camps(v1::SCORING_HELD_OUT, 30, 25);
  EXPECT_EQ(bound_from(matrix, solved(matrix), {.deadline = std::chrono::steady_clock::now()}), 0);
}

}  // namespace
}  // namespace crosscheck::solver
