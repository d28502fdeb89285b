#include <cmath>
#include <random>

#include "contracts/scoring/grade.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {
namespace {

/// The published formulas, in doubles.
struct FloatScores {
  double lambda = 0;
  double rsbe = 0;
  std::vector<double> grades;
  std::vector<double> consistencies;
};

double float_dot(const scoring::Factors& factors, uint32_t row, uint32_t column, uint32_t model) {
  double sum = 0;
  for (uint32_t index = model * factors.rank; index < (model + 1) * factors.rank; ++index) {
    sum += factors.u_row(row)[index] / 65536.0 * (factors.v_row(column)[index] / 65536.0);
  }
  return sum;
}

FloatScores float_scores(const scoring::Matrix& matrix, const scoring::Factors& factors) {
  const bool paper = matrix.rule == v1::SCORING_PAPER;
  FloatScores scores;
  double total_stake = 0;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const double n = matrix.votes(row);
    const double stake = static_cast<double>(matrix.stakes[row].units) / 1e6;
    const double weight = paper ? stake : stake * std::min(1.0, 128 / n);
    scores.lambda += stake * weight * std::sqrt(n);
    total_stake += stake;
    double r = 0, rr = 0, p = 0, pp = 0, pr = 0, error = 0;  // NOLINT(readability-isolate-declaration)
    for (uint64_t index = matrix.row_starts[row]; index < matrix.row_starts[row + 1]; ++index) {
      const double vote = matrix.cells[index].value();
      for (uint32_t model = 0; model < factors.models; ++model) {
        const double fitted = float_dot(factors, row, matrix.cells[index].column(), model);
        if (paper || model != matrix.folds[index]) error += (vote - fitted) * (vote - fitted);
        if (model != matrix.folds[index]) continue;
        const double predicted = std::clamp(fitted, -1.0, 1.0);
        r += vote, rr += vote * vote, p += predicted, pp += predicted * predicted, pr += predicted * vote;
      }
    }
    scores.rsbe += weight * error;
    const double consistency = scores.consistencies.emplace_back(n * (paper ? 1 : 3) / error);
    const double spread = rr - r * r / n;
    const double rho = spread == 0 ? 0 : (pr - p * r / n) / std::sqrt(spread * (pp - p * p / n + n / 4096));
    scores.grades.push_back(std::clamp(paper ? consistency / 100 : (rho - 1.25 / std::sqrt(n)) / 0.2, 0.0, 1.0));
  }
  scores.lambda = paper ? 0.1 : scores.lambda / total_stake;
  for (const auto* side : {&factors.u, &factors.v}) {
    for (const int32_t factor : *side) scores.rsbe += scores.lambda * (factor / 65536.0) * (factor / 65536.0);
  }
  return scores;
}

/// Votes that the factors predict with a skill that varies by voter, so that grades cover their whole range.
Workings partly_predicted(v1::Scoring rule) {
  auto matrix = std::make_shared<scoring::Matrix>(scoring::Matrix{.rule = rule, .columns = 400});
  std::mt19937 random(3);
  for (uint32_t row = 0; row < 200; ++row) {
    std::vector<scoring::Cell> cells;
    for (uint32_t column = 0; column < 10 + row * row / 110; ++column) {
      const int sign = column % 2 == 0 ? 1 : -1;
      cells.push_back(
          scoring::Cell::of(column, random() % 200 < row % 100 ? sign : static_cast<int>(random() % 3) - 1));
    }
    matrix->add_row(Amount{1'000'000 + row * 20'000}, cells);
  }
  matrix->fix(sha256("seed"));
  scoring::Factors factors = arbitrary_factors(*matrix, 3, 1);
  for (size_t index = 0; index < factors.u.size(); index += 3) factors.u[index] = 60'000;
  for (size_t index = 0; index < factors.v.size(); index += 3)
    factors.v[index] = index / factors.width() % 2 == 0 ? 60'000 : -60'000;
  return must(Workings::of(matrix, factors));
}

}  // namespace

TEST(Scoring, AgreesWithTheFormulasInFloatingPoint) {
  for (const v1::Scoring rule : {v1::SCORING_HELD_OUT, v1::SCORING_PAPER}) {
    const Workings workings = partly_predicted(rule);
    const scoring::Matrix& matrix = *workings.matrix;
    const FloatScores expected = float_scores(matrix, *workings.factors);
    EXPECT_NEAR(static_cast<double>(matrix.lambda) / 65536, expected.lambda, 1e-4);
    EXPECT_NEAR(scoring::rsbe_as_number(workings.rsbe().value()) / expected.rsbe, 1, 1e-5);
    int partial = 0;
    for (uint32_t row = 0; row < matrix.rows(); ++row) {
      const auto marks = scoring::mark(rule, 100'000'000, scoring::RowSummary::of(matrix.stakes[row], matrix.row(row)),
                                       scoring::row_error_node(matrix, *workings.factors, row)->sums);
      EXPECT_NEAR(marks.grade / 1e6, expected.grades[row], 2e-4) << row;
      EXPECT_NEAR(static_cast<double>(marks.consistency) / 1e6 / expected.consistencies[row], 1, 1e-4) << row;
      partial += marks.grade > 0 && marks.grade < scoring::full_grade ? 1 : 0;
    }
    EXPECT_GT(partial, 30);
  }
}

TEST(Scoring, DealsFoldsEvenlyAndByTheSeed) {
  for (const uint32_t votes : {10, 11, 64, 10'000}) {
    const auto folds = scoring::deal_folds(v1::SCORING_HELD_OUT, sha256("one"), 0, votes);
    for (uint8_t fold = 0; fold < 4; ++fold) EXPECT_EQ(std::ranges::count(folds, fold), (votes + 3 - fold) / 4);
    EXPECT_NE(folds, scoring::deal_folds(v1::SCORING_HELD_OUT, sha256("two"), 0, votes));
    EXPECT_NE(folds, scoring::deal_folds(v1::SCORING_HELD_OUT, sha256("one"), 1, votes));
  }
}

TEST(Scoring, GradesAnySumsWithinRange) {
  const std::array<int64_t, 7> extremes{INT64_MIN, -655'360, -1, 0, 1, 655'360, INT64_MAX};
  for (const v1::Scoring rule : {v1::SCORING_HELD_OUT, v1::SCORING_PAPER}) {
    for (size_t choice = 0; choice < size_t{7} * 7 * 7 * 7; ++choice) {
      const Sums sums{extremes.at(choice % 7), extremes.at(choice / 7 % 7), extremes.at(choice / 49 % 7),
                      extremes.at(choice / 343)};
      EXPECT_LE(scoring::mark(rule, 1, {Amount::tokens(5), 10, 2, 8}, sums).grade, scoring::full_grade);
    }
  }
  EXPECT_EQ(
      scoring::mark(v1::SCORING_HELD_OUT, 1, {Amount::tokens(5), 10, 10, 10}, {0, 655'360, int64_t{10} << 32U, 655'360})
          .grade,
      0U)
      << "a constant voter earns nothing, however well it is predicted";
}

TEST(Scoring, PaysTheLesserOfTheYieldAndThePoolsShare) {
  const v1::Parameters parameters = quick_parameters();
  EXPECT_EQ(scoring::reward(parameters, Amount::tokens(4), 500'000, Amount::tokens(100'000)), Amount{200'000});
  EXPECT_EQ(scoring::reward(parameters, Amount::tokens(4), 500'000, Amount::tokens(1'000'000)), Amount{20'000});
}

TEST(Scoring, TakesExactSquareRoots) {
  for (const uint64_t root : {uint64_t{1}, uint64_t{3}, uint64_t{65'536}, uint64_t{3'037'000'500}, UINT64_MAX}) {
    EXPECT_EQ(scoring::square_root(__uint128_t{root} * root), root);
    EXPECT_EQ(scoring::square_root(__uint128_t{root} * root - 1), root - 1);
  }
}

TEST(Chunks, ProveThemselvesAtTheirOwnPlaceOnly) {
  auto matrix = std::make_shared<scoring::Matrix>(scoring::Matrix{.columns = 2500});
  matrix->add_row(Amount::tokens(1), std::vector(10, scoring::Cell::of(0, 1)));
  matrix->fix({});
  const Workings workings = must(Workings::of(matrix, arbitrary_factors(*matrix, 1, 1)));
  scoring::MatrixRoot root{workings.v_tree.root(), 2500, 4};
  ASSERT_EQ(root.chunks(), 3U);
  for (uint32_t index = 0; index < 3; ++index) {
    const v1::FactorChunk chunk = scoring::make_chunk(workings.v_tree, workings.factors->v, index);
    EXPECT_TRUE(scoring::check_chunk(root, chunk));
    v1::FactorChunk moved = chunk;
    moved.set_index(index ^ 1U);
    EXPECT_FALSE(scoring::check_chunk(root, moved));
    v1::FactorChunk changed = chunk;
    changed.mutable_factors()->front() ^= 1;
    EXPECT_FALSE(scoring::check_chunk(root, changed));
  }
  --root.node.sums[0];
  EXPECT_FALSE(scoring::check_chunk(root, scoring::make_chunk(workings.v_tree, workings.factors->v, 0)));
}

}  // namespace crosscheck::testing
