#include <gmock/gmock.h>

#include <fstream>

#include "lab/scores/samples.h"
#include "lab/scores/score_file.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/shared_data.h"

namespace crosscheck::credibility {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(ScoreFinder, JudgesAnAnnotatorByThePrintedFormulas) {
  const std::array<Rated, 2> rated{{{0.9, 0.5}, {0.3, 0.4}}};
  const Standing standing = judge_annotator(rated, {Method::paper});
  EXPECT_NEAR(standing.bias, 0.15, 1e-12);
  EXPECT_NEAR(standing.weight, 0.5, 1e-12);
  const std::array<Rated, 1> wild{{{1, -0.44}}};
  EXPECT_NEAR(judge_annotator(wild, {Method::paper}).weight, -0.2, 1e-12);
  EXPECT_EQ(judge_annotator(wild, {}).weight, 0.01);
}

TEST(ScoreFinder, SeesThroughAHarshAnnotatorWhereTheAverageDoesNot) {
  // Items 1 and 2 are equally good, but the harsh annotator saw one and the kind annotator the other.
  const ScoreMatrix matrix{3, {{{0, 0.3}, {1, 0.3}}, {{0, 0.7}, {2, 0.7}}}};
  EXPECT_THAT(find_scores(matrix, {Method::average}).results, ElementsAre(DoubleNear(0.5, 1e-9), 0.3, 0.7));
  for (const Method method : {Method::paper, Method::mended}) {
    EXPECT_THAT(find_scores(matrix, {method}).results, ::testing::Each(DoubleNear(0.5, 1e-4)));
  }
}

TEST(ScoreFinder, LeavesOutAnnotatorsWithOneScore) {
  ScoreMatrix matrix{3, {{{0, 0.2}, {1, 0.6}}}};
  const Credibilities before = find_scores(matrix, {});
  matrix.rows.insert(matrix.rows.end(), 50, {{0, 1}});
  matrix.rows.push_back({{2, 1}});
  EXPECT_EQ(find_scores(matrix, {}).results, before.results);
  EXPECT_THAT(find_scores(matrix, {}).counted, ElementsAre(1, 1, 0));
}

TEST(ScoreFinder, OnRealScoresStaysInRangeAndRemovesTwiceTheErrorThatThePaperDoes) {
  const auto file = testing::shared_data("scores/movielens.csv");
  SKIP_WITHOUT(file);
  const ScoreMatrix all = lab::read_scores(file).value().matrix;
  const auto is_outside = [](double result) { return result < 0 || result > 1; };
  EXPECT_GT(std::ranges::count_if(find_scores(all, {Method::paper}).results, is_outside), 100);
  EXPECT_EQ(std::ranges::count_if(find_scores(all, {}).results, is_outside), 0);

  lab::Random random(1);
  for (const size_t annotators : {25, 50, 100}) {
    std::map<Method, lab::SquaredErrors> errors;
    for (int trial = 0; trial < 30; ++trial) {
      const lab::ScoreSample sample = lab::draw_sample(all, annotators, 400, random);
      for (const Method method : {Method::average, Method::paper, Method::mended}) {
        errors[method].add(sample, find_scores(sample.matrix, {method}).results);
      }
    }
    const double paper = errors[Method::paper].removed_from(errors[Method::average]).against_rest;
    const double mended = errors[Method::mended].removed_from(errors[Method::average]).against_rest;
    fmt::print("{} annotators: paper {:.3f}, default {:.3f}\n", annotators, paper, mended);
    EXPECT_GT(paper, 0.05);
    EXPECT_GE(mended, 2 * paper) << annotators;
  }
}

TEST(ScoreFiles, AreReadAsPeopleSaveThemAndALaterRowStands) {
  const testing::ScratchFolder scratch;
  const auto read = [&](std::string_view text) {
    std::ofstream(scratch / "scores.csv") << text;
    return lab::read_scores(scratch / "scores.csv");
  };
  const auto table =
      read("\xef\xbb\xbfMy scores\r\n\r\nScore;ITEM;Annotator\r\n0,125;b;x\r\n1;a;x\r\n40 %;a;x\r\n").value();
  EXPECT_THAT(table.items, ElementsAre("b", "a"));
  ASSERT_EQ(table.matrix.rows.at(0).size(), 2U);
  EXPECT_EQ(table.matrix.rows[0][0].value, 0.125);
  EXPECT_EQ(table.matrix.rows[0][1].value, 0.4);
  for (const std::string score : {"1.5", "-0.1", "nan", "%", "good"}) {
    const auto refused = read("annotator,item,score\nx,a,0\nx,b," + score + "\n");
    ASSERT_FALSE(refused) << score;
    EXPECT_THAT(refused.error().detail, AllOf(HasSubstr("line 3"), HasSubstr("from 0 to 1")));
  }
}

}  // namespace
}  // namespace crosscheck::credibility
