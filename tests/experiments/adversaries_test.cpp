#include "lab/adversaries.h"

#include <gtest/gtest.h>

#include "lab/viewpoints.h"

namespace crosscheck::lab {
namespace {

constexpr uint32_t crowd_size = 60;

VoteTable crowd_with(const AdversaryRequest& request) {
  VoteTable table = generate_viewpoints({.voters = crowd_size}).value();
  add_adversaries(table, request).value();
  return table;
}

TEST(Adversaries, LeaveATableThatIsSortedWithUniqueIds) {
  for (const Adversary kind : all_adversaries) {
    VoteTable table = crowd_with({.kind = kind, .accounts = 7});
    ASSERT_TRUE(add_adversaries(table, {.kind = kind, .accounts = 3, .votes_each = 500}));
    EXPECT_EQ(std::ranges::count(std::span(table.voters).subspan(crowd_size), name_of(kind), &TableVoter::kind), 10);
    const auto place = [](const TableVote& vote) { return std::pair(vote.voter, vote.relation); };
    EXPECT_EQ(std::ranges::adjacent_find(table.votes, std::greater_equal(), place), table.votes.end());
    EXPECT_EQ(std::set(table.relations.begin(), table.relations.end()).size(), table.relations.size());
    std::set<std::string> ids;
    for (const TableVoter& voter : table.voters) ids.insert(voter.id);
    EXPECT_EQ(ids.size(), to_matrix(table, v1::SCORING_PAPER, Hash{}).voters.size()) << name_of(kind);
  }
}

TEST(Adversaries, VoteAsTheirKindSays) {
  const auto votes_of = [](Adversary kind, size_t votes_each = 0) {
    const VoteTable table = crowd_with({.kind = kind, .accounts = 1, .votes_each = votes_each});
    return std::vector(table.votes_of(crowd_size).begin(), table.votes_of(crowd_size).end());
  };
  EXPECT_EQ(votes_of(Adversary::ten_vote).size(), 10U);
  EXPECT_EQ(votes_of(Adversary::random, 10'000).size(), 10'000U);
  EXPECT_NEAR(std::ranges::count(votes_of(Adversary::mostly_zero, 1000), 0, &TableVote::value), 900, 40);
  EXPECT_GE(votes_of(Adversary::private_relation).front().relation, ViewpointsRequest().relations);
  const auto constant = votes_of(Adversary::constant);
  EXPECT_EQ(std::ranges::count(constant, constant[0].value, &TableVote::value), std::ssize(constant));
  EXPECT_TRUE(std::ranges::equal(votes_of(Adversary::copying), votes_of(Adversary::contrarian),
                                 [](auto& copy, auto& opposite) { return copy.value == -opposite.value; }));

  const VoteTable ring = crowd_with({.kind = Adversary::ring, .accounts = 20});
  std::map<uint32_t, int> agreed;
  for (const TableVote& vote : ring.votes) {
    if (vote.voter < crowd_size) continue;
    EXPECT_EQ(agreed.emplace(vote.relation, vote.value).first->second, vote.value);
  }
}

TEST(Adversaries, NeedAGradedVoterToImitate) {
  VoteTable table = generate_viewpoints({.voters = 5, .relations = 5, .votes = 10}).value();
  EXPECT_FALSE(add_adversaries(table, {.accounts = 1}));
}

}  // namespace
}  // namespace crosscheck::lab
