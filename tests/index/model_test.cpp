#include "tests/index/reading.h"

namespace crosscheck::node {
namespace {

/// Two camps of voters, who agree on the even relations and not on the odd ones.
class TwoCamps : public Reading {
 protected:
  static constexpr uint32_t voters = 50;
  static constexpr uint32_t majority = 30;

  void SetUp() override {
    claim_ = news_.post({"claim"});
    for (int number = 0; number < 60; ++number) reports_.push_back(news_.post({fmt::format("report {}", number)}));
    for (uint32_t voter = 0; voter < voters; ++voter) {
      std::vector<v1::Vote> votes;
      for (size_t number = 0; number < reports_.size(); ++number) {
        const int value = number % 4 < 2 ? 1 : -1;
        votes.push_back(
            client::vote_on(claim_, reports_[number], number % 2 == 1 && voter >= majority ? -value : value));
      }
      news_.vote(voter, votes);
    }
    commit();
  }

  void lock_stakes() {
    for (uint32_t voter = 0; voter < voters; ++voter) news_.stake(voter);
  }

  v1::GetVoterResponse voter(uint32_t number) {
    v1::GetVoterRequest request;
    request.set_account(Newsroom::voter(number).str());
    return ask(request);
  }

  ItemId claim_;
  std::vector<ItemId> reports_;
};

}  // namespace

TEST_F(TwoCamps, GetGradesViewpointsAndVerdictsBeforeAnyCycleSettles) {
  await_model();
  const auto map = ask(v1::GetViewpointMapRequest());
  ASSERT_EQ(map.viewpoints_size(), 2);
  EXPECT_EQ(map.viewpoints(0).voters(), majority);
  EXPECT_EQ(map.points_size(), voters);
  EXPECT_EQ(map.divisive_size(), 10);
  EXPECT_EQ(voter(voters - 1).point().viewpoint(), 1U);
  EXPECT_GT(voter(voters - 1).point().grade(), 0.5);

  const v1::EvidenceCounts counts = ask(story_request(claim_)).story().evidence();
  EXPECT_EQ(counts.agreed(), 30U);
  EXPECT_EQ(counts.contested(), 30U);
  const v1::Assessment split = assessment(claim_, reports_[1]);
  EXPECT_EQ(split.by_viewpoint(0).supports(), majority);
  EXPECT_EQ(split.by_viewpoint(1).opposes(), voters - majority);
  EXPECT_EQ(front_page(v1::STORY_ORDER_AGREED).size(), 31U);
}

TEST_F(TwoCamps, AreNotOutvotedByAccountsWithNoStake) {
  lock_stakes();
  std::vector<v1::Vote> against;
  for (size_t number = 0; number < reports_.size(); number += 4) {
    against.push_back(client::vote_on(claim_, reports_[number], -1));
  }
  for (uint32_t number = voters; number < 5 * voters; ++number) news_.vote(number, against);
  commit();
  await_model();
  const v1::Assessment attacked = assessment(claim_, reports_[0]);
  EXPECT_EQ(attacked.tally().opposes(), 4 * voters);
  EXPECT_EQ(attacked.verdict(), v1::VERDICT_SUPPORTS);
  EXPECT_FALSE(voter(voters).has_point());

  // A stake alone, with no new vote, is enough for a refit.
  news_.stake(voters);
  commit();
  await_model();
  EXPECT_TRUE(voter(voters).has_point());
}

TEST_F(TwoCamps, PastItsLimitTheModelTakesTheNewestRelations) {
  start_reader({.model_max_votes = 2000});
  await_model();
  EXPECT_EQ(status().index().viewpoints(), 2U);
  EXPECT_GT(assessment(claim_, reports_[59]).dissent(), 0.2);
  EXPECT_EQ(assessment(claim_, reports_[3]).dissent(), 0);
  EXPECT_EQ(assessment(claim_, reports_[0]).verdict(), v1::VERDICT_SUPPORTS);
}

}  // namespace crosscheck::node
