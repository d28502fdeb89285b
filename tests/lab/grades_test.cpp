#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "contracts/scoring/grade.h"
#include "contracts/scoring/leaves.h"
#include "lab/viewpoints.h"
#include "solver/als.h"
#include "tests/support/shared_data.h"

namespace crosscheck::lab {
namespace {

// From 0 to 1 for each row, by the default solver and the chain's arithmetic.
std::vector<double> grades_of(const scoring::Matrix& matrix) {
  const auto factors = solver::to_fixed_point(matrix, solver::AlternatingLeastSquares().solve(matrix, {}).value());
  std::vector<double> grades;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const auto summary = scoring::RowSummary::of(matrix.stakes[row], matrix.row(row));
    const Sums sums = scoring::row_error_node(matrix, factors.value(), row).value().sums;
    grades.push_back(static_cast<double>(scoring::mark(matrix.rule, 0, summary, sums).grade) / scoring::full_grade);
  }
  return grades;
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TableMatrix deal(const VoteTable& table, uint64_t seed) {
  return to_matrix(table, v1::SCORING_HELD_OUT, Hasher().add_integer(seed).finish());
}

// What a separate floating-point prototype of the scoring rule gave.
struct Published {
  std::string name;
  uint32_t rows;
  double lambda;
  double mean_grade;

  friend std::ostream& operator<<(std::ostream& out, const Published& published) { return out << published.name; }
};

class RealVoters : public ::testing::TestWithParam<Published> {};

TEST_P(RealVoters, EarnThePublishedMeanGradeOnEachDeal) {
  const auto path = testing::shared_data("votes/" + GetParam().name + ".csv");
  SKIP_WITHOUT(path);
  const VoteTable table = read_votes(path).value();
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const scoring::Matrix matrix = deal(table, seed).matrix;
    EXPECT_EQ(matrix.rows(), GetParam().rows);
    EXPECT_NEAR(std::ldexp(matrix.lambda, -scoring::factor_bits), GetParam().lambda, 0.05);
    EXPECT_NEAR(mean_of(grades_of(matrix)), GetParam().mean_grade, 0.03) << "deal " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Grades, RealVoters,
                         ::testing::Values(Published{"brexit", 181, 26.3, 0.95},
                                           Published{"biodiversity", 425, 38.6, 0.90},
                                           Published{"vtaiwan", 1113, 31.0, 0.74},
                                           Published{"emergent", 126, 32.8, 0.65}));

TEST(Grades, AreHighForBothGeneratedViewpointsAndLowForRandomVoters) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const VoteTable table = generate_viewpoints({.seed = seed}).value();
    const auto [matrix, voters] = deal(table, seed);
    ASSERT_EQ(voters.size(), table.voters.size());
    const std::vector<double> grades = grades_of(matrix);
    std::map<std::string, std::vector<double>> by_camp;
    for (size_t row = 0; row < grades.size(); ++row) {
      const TableVoter& voter = table.voters[voters[row]];
      by_camp[voter.kind == "random" ? voter.kind : voter.viewpoint].push_back(grades[row]);
    }
    EXPECT_GT(mean_of(by_camp.at("majority")), 0.9) << seed;
    EXPECT_GT(mean_of(by_camp.at("minority")), 0.85) << seed;
    EXPECT_LT(mean_of(by_camp.at("random")), 0.35) << seed;
  }
}

}  // namespace
}  // namespace crosscheck::lab
