#include <gtest/gtest.h>

#include "lab/viewpoints.h"
#include "solver/assessment.h"

namespace crosscheck::solver {
namespace {

using enum RelationVerdict;

Tally tally_of(int for_it, int neither, int against) {
  Tally tally;
  for (const auto& [value, count] : {std::pair(1, for_it), std::pair(0, neither), std::pair(-1, against)}) {
    for (int vote = 0; vote < count; ++vote) tally.add(value, 5, no_viewpoint);
  }
  return tally;
}

Assessment assess_one_relation(std::vector<Amount> stakes, const std::vector<int8_t>& values) {
  std::vector<Vote> votes;
  votes.reserve(values.size());
  for (uint32_t voter = 0; voter < values.size(); ++voter) votes.push_back({.voter = voter, .value = values[voter]});
  return assess({.stakes = std::move(stakes), .relations = 1, .votes = votes}).value();
}

TEST(Verdicts, RestOnTheVotesWhereThereIsNoModel) {
  const auto verdict = [](const std::vector<int8_t>& values) {
    const Assessment assessment = assess_one_relation(std::vector(values.size(), Amount::tokens(5)), values);
    EXPECT_TRUE(assessment.viewpoints.empty());
    return assessment.relations.at(0).finding.verdict;
  };
  EXPECT_EQ(verdict({}), too_few_votes);
  EXPECT_EQ(verdict({1}), too_few_votes);
  EXPECT_EQ(verdict({1, -1}), contested);
  EXPECT_EQ(verdict({1, 0}), contested);
  EXPECT_EQ(verdict({1, 1}), supports);
  EXPECT_EQ(verdict({0, 0}), neutral);
  EXPECT_EQ(verdict({-1, -1, 1}), opposes);
  EXPECT_EQ(verdict({1, 1, 1, -1, -1}), contested);
}

TEST(Verdicts, CallTwoOppositeVotesContestedWhateverTheirStakesWhereThereIsNoModel) {
  EXPECT_EQ(assess_one_relation({Amount::tokens(5), Amount::tokens(1)}, {1, -1}).relations[0].finding.verdict,
            contested);
}

TEST(Verdicts, CountUnstakedAccountsForLittle) {
  std::vector<Amount> stakes(22);
  std::vector<int8_t> values(22, -1);
  stakes[0] = stakes[1] = Amount::tokens(5);
  values[0] = values[1] = 1;
  EXPECT_EQ(assess_one_relation(stakes, values).relations[0].finding.verdict, supports);
}

TEST(Verdicts, AreContestedByThoseWhoDidNotVote) {
  EXPECT_EQ(decide(tally_of(9, 0, 0), {.supports = 0.5, .opposes = 0.08}).verdict, supports);
  const Finding finding = decide(tally_of(9, 0, 0), {.supports = 0.4, .opposes = 0.1});
  EXPECT_EQ(finding.verdict, contested);
  EXPECT_EQ(finding.reason, VerdictReason::others_lean_against);
  EXPECT_EQ(finding.leading, 1);
  EXPECT_FLOAT_EQ(finding.dissent, 0.2);
  EXPECT_EQ(decide(tally_of(0, 9, 0), {.supports = 0.4, .opposes = 0.3}).verdict, contested);
}

TEST(Verdicts, AreContestedByDissentThatRecordsDoNotExplain) {
  const auto reason = [](int against, float usual) {
    return decide(tally_of(60, 0, against), {.supports = 0.5, .usual = {1, usual, usual}}).reason;
  };
  EXPECT_EQ(reason(5, 0.01), VerdictReason::unusual_dissent);
  EXPECT_EQ(reason(5, 0.05), VerdictReason::agreed_across_viewpoints);
  EXPECT_EQ(reason(1, 0.0001), VerdictReason::agreed_across_viewpoints);
}

TEST(Assessment, OfNothingIsEmpty) { EXPECT_TRUE(assess({}).value().relations.empty()); }

// More voters than sit on the panel that draws the map.
TEST(Assessment, FindsTheGeneratedViewpointsAndWhatTheyDispute) {
  const lab::VoteTable table = lab::generate_viewpoints({.voters = 1500, .relations = 200, .votes = 60'000}).value();
  const Assessment assessment = assess(table.poll()).value();
  ASSERT_EQ(assessment.viewpoints.size(), 2);
  size_t misplaced = 0;
  for (size_t voter = 0; voter < table.voters.size(); ++voter) {
    if (table.voters[voter].kind != "honest") continue;
    misplaced += assessment.voters[voter].viewpoint != (table.voters[voter].viewpoint == "majority" ? 0 : 1);
  }
  EXPECT_LT(misplaced, 15);
  size_t disputed = 0;
  for (const auto& [tally, lean, finding] : assessment.relations) {
    const auto side = [&](size_t viewpoint) {
      const ByLabel<uint32_t>& votes = tally.by_viewpoint[viewpoint];
      return std::lround((static_cast<double>(votes.supports) - votes.opposes) / votes.total());
    };
    const bool opposed = side(0) * side(1) < 0;
    disputed += opposed;
    EXPECT_EQ(finding.verdict, opposed ? contested : verdict_of(side(0)));
  }
  EXPECT_GT(disputed, 50);
}

TEST(Assessment, FindsOneViewpointWhereAllThinkAlike) {
  std::vector<Vote> votes;
  for (uint32_t voter = 0; voter < 40; ++voter) {
    for (uint32_t relation = 0; relation < 20 + voter; ++relation) {
      votes.push_back({.voter = voter, .relation = relation, .value = static_cast<int8_t>(relation % 2 == 0 ? 1 : -1)});
    }
  }
  const auto assessment = assess({.stakes = std::vector(40, Amount::tokens(5)), .relations = 59, .votes = votes});
  ASSERT_EQ(assessment.value().viewpoints.size(), 1);
  EXPECT_EQ(assessment->viewpoints[0].voters, 40);
}

}  // namespace
}  // namespace crosscheck::solver
