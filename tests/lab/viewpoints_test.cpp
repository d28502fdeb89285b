#include "lab/viewpoints.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "lab/headlines.h"

namespace crosscheck::lab {
namespace {

using ::testing::HasSubstr;

void expect_exact_counts(const ViewpointsRequest& request) {
  SCOPED_TRACE(fmt::format("{} x {} with {}", request.voters, request.relations, request.votes));
  const VoteTable table = generate_viewpoints(request).value();
  std::set<uint32_t> voters;
  std::set<uint32_t> relations;
  for (const TableVote& vote : table.votes) {
    voters.insert(vote.voter);
    relations.insert(vote.relation);
  }
  EXPECT_EQ(voters.size(), request.voters);
  EXPECT_EQ(relations.size(), request.relations);
  EXPECT_EQ(table.votes.size(), request.votes);
  const auto pair_of = [](const TableVote& vote) { return std::pair(vote.voter, vote.relation); };
  EXPECT_EQ(std::ranges::adjacent_find(table.votes, std::greater_equal{}, pair_of), table.votes.end());
}

TEST(Viewpoints, HasExactlyTheCountsAskedFor) {
  for (uint64_t voters = 1; voters <= 7; ++voters) {
    for (uint64_t relations = 1; relations <= 14; ++relations) {
      for (uint64_t votes = std::max(voters, relations); votes <= voters * relations; ++votes) {
        expect_exact_counts({voters, relations, votes, votes});
      }
    }
  }
  expect_exact_counts({200, 100, 19'999});
  expect_exact_counts({1000, 20'000, 25'000});
}

TEST(Viewpoints, RefusesImpossibleCounts) {
  const auto refusal = [](const ViewpointsRequest& request) { return generate_viewpoints(request).error().detail; };
  EXPECT_THAT(refusal({0, 5, 5}), HasSubstr("at least one voter"));
  EXPECT_THAT(refusal({5, 9, 8}), HasSubstr("at least 9"));
  EXPECT_THAT(refusal({UINT64_MAX, UINT64_MAX, 1}), HasSubstr("ask for at least"));
  EXPECT_THAT(refusal({5, 9, 46}), HasSubstr("at most 45"));
  EXPECT_THAT(refusal({1'000'000, 1'000'000, max_generated_votes + 1}), HasSubstr("limit"));
}

TEST(Viewpoints, FollowsTheSeed) {
  EXPECT_EQ(generate_viewpoints({.seed = 7})->votes, generate_viewpoints({.seed = 7})->votes);
  EXPECT_NE(generate_viewpoints({.seed = 7})->votes, generate_viewpoints({.seed = 8})->votes);
}

TEST(Viewpoints, IsUnevenInActivityAndPopularity) {
  const VoteTable table = generate_viewpoints({500, 1000, 20'000}).value();
  std::vector<int> by_voter(500);
  std::vector<int> by_relation(1000);
  for (const TableVote& vote : table.votes) {
    ++by_voter[vote.voter];
    ++by_relation[vote.relation];
  }
  EXPECT_GE(std::ranges::min(by_voter), scoring::min_row_votes);
  EXPECT_GT(std::ranges::max(by_voter), 3 * 40);
  EXPECT_GT(std::ranges::max(by_relation), 5 * 20);
}

TEST(Headlines, AreAllDifferent) {
  const auto pairs = make_up_pairs(generate_viewpoints({10, 6000, 6000}).value());
  std::set<std::string> titles;
  for (const ItemPair& pair : pairs) titles.insert({pair.a.title, pair.b.title});
  EXPECT_EQ(titles.size(), 2 * 6000);
}

TEST(Headlines, SayWhatMostVotersSaid) {
  const auto report = [](int8_t value) {
    return make_up_pairs({.relations = {"x"}, .votes = {{0, 0, value}}}).front().b.title;
  };
  EXPECT_THAT(report(1), HasSubstr("Goose sworn in"));
  EXPECT_THAT(report(-1), HasSubstr("No goose stood"));
}

}  // namespace
}  // namespace crosscheck::lab
