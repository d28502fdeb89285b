#include <gtest/gtest.h>

#include "lab/experiments/paper_trial.h"

namespace crosscheck::lab {
namespace {

double zero_share(const VoteTable& table, std::string_view kind) {
  double votes = 0;
  double zeros = 0;
  for (const TableVote& vote : table.votes) {
    if (table.voters[vote.voter].kind != kind) continue;
    ++votes;
    zeros += vote.value == 0 ? 1 : 0;
  }
  return zeros / votes;
}

TEST(PaperGraph, HasThePapersSizesWithinThreePercentForTheDefaultSeedAndOnAverage) {
  constexpr std::array papers{17'063.0, 13'343.0, 48'102.0, 22'885.0};
  constexpr uint64_t seeds = 10;
  std::array<double, papers.size()> means{};
  for (uint64_t seed = 1; seed <= seeds; ++seed) {
    const PaperGraph graph = generate_paper_graph(seed);
    const std::array sizes{graph.typed_items, graph.items, graph.edges, graph.relations.size()};
    for (size_t i = 0; i < sizes.size(); ++i) {
      EXPECT_NEAR(sizes[i] / papers[i], 1, seed == PaperRequest().seed ? 0.03 : 0.05) << seed;
      means[i] += sizes[i] / papers[i] / seeds;
    }
    EXPECT_TRUE(std::ranges::all_of(graph.relations, [](auto& pair) { return pair.first_item < pair.second_item; }));
  }
  for (const double mean : means) EXPECT_NEAR(mean, 1, 0.03);
}

TEST(PaperVotes, AreOneForEachEdgeByVotersWhoAreAllGraded) {
  const PaperGraph graph = generate_paper_graph(1);
  const VoteTable table =
      generate_paper_votes(graph, {.adversaries = 0.3, .adversary_stake = Amount::tokens(2)}).value();
  EXPECT_EQ(table.votes.size(), graph.edges);
  EXPECT_NEAR(table.voters.size() / 2406.0, 1, 0.03);
  EXPECT_EQ(to_matrix(table, v1::SCORING_PAPER, Hash{}).matrix.cells.size(), graph.edges);
  const auto place = [](const TableVote& vote) { return std::pair(vote.voter, vote.relation); };
  EXPECT_EQ(std::ranges::adjacent_find(table.votes, std::greater_equal(), place), table.votes.end());
  double adversaries = 0;
  for (const TableVoter& voter : table.voters) {
    adversaries += voter.kind == "random" ? 1 : 0;
    EXPECT_EQ(voter.stake, Amount::tokens(voter.kind == "random" ? 2 : 5));
  }
  EXPECT_NEAR(adversaries / table.voters.size(), 0.3, 0.03);
  EXPECT_NEAR(zero_share(table, "random"), 1 / 3.0, 0.02);
  EXPECT_GT(zero_share(table, "honest"), 0.99);
}

TEST(PaperVotes, TakeNoiseAsAVarianceAndCanBeBalanced) {
  const PaperGraph graph = generate_paper_graph(1);
  // A normal of variance 0.4 lies within 0.5 of its mean 57% of the time.
  EXPECT_NEAR(zero_share(generate_paper_votes(graph, {.noise = 0.4}).value(), "honest"), 0.57, 0.02);
  EXPECT_NEAR(zero_share(generate_paper_votes(graph, {.balanced = true}).value(), "honest"), 0.35, 0.04);
  EXPECT_FALSE(generate_paper_votes(graph, {.adversary_stake = Amount::tokens(6)}));
}

double error_ratio_at(const PaperRequest& request) {
  PaperTrial trial{.request = request};
  run_paper_trial(generate_paper_graph(1), {}, trial).value();
  return trial.error_ratio();
}

TEST(PaperFindings, WithoutNoiseTheErrorRatioIsAboveFiveAndFallsAsAdversariesStakeMore) {
  const double at_equal_stakes = error_ratio_at({});
  EXPECT_GT(at_equal_stakes, 5);
  EXPECT_GT(error_ratio_at({.adversary_stake = Amount::tokens(1)}), at_equal_stakes);
}

TEST(PaperFindings, WithMuchNoiseAndEqualStakesTheErrorRatioIsNearOne) {
  EXPECT_NEAR(error_ratio_at({.noise = 0.4}), 1, 0.2);
}

}  // namespace
}  // namespace crosscheck::lab
