#include "tests/contracts/common.h"

namespace crosscheck::testing {

/// At the start of the challenge stage of a false bid by "rival", with a true one by "solver" waiting.
class FalseBid : public ::testing::Test {
 protected:
  FalseBid() {
    make_bids(chain, {{"rival", claiming_error(*workings.solution(), 0)}, {"solver", workings.solution().value()}});
    attest_all(chain, CourtPlan().attesters, &workings);
  }

  LocalChain chain = court();
  const Workings workings = arbitrary_workings(chain);
  const v1::Target errors = target_of(0, v1::TREE_ERROR);
};

TEST_F(FalseBid, FallsToTheNextBid) {
  must(challenge(chain, "validator", errors));
  chain.end_block();
  EXPECT_EQ(code_of(chain.put("rival", move_in(chain, 0, workings))), Code::bad_proof);
  chain.finish_stage();
  attest_all(chain, CourtPlan().attesters, &workings);
  EXPECT_EQ(code_of(challenge(chain, "validator", errors)), Code::not_found);
  chain.finish_stage();
  EXPECT_EQ(chain.cycle().winning_bid(), 1U);
  EXPECT_EQ(chain.wealth("rival"), poorer_by(10'000));
  EXPECT_EQ(chain.wealth("validator"), richer_by(5'000));
  EXPECT_EQ(chain.wealth("solver"), richer_by(500));
}

TEST_F(FalseBid, CostsHalfToChallengeOneself) {
  must(challenge(chain, "rival", errors));
  chain.finish_stage();
  EXPECT_EQ(chain.wealth("rival"), poorer_by(5'000));
}

TEST_F(FalseBid, LeavesACopiedChallengerNotOutOfPocket) {
  must(challenge(chain, "watcher", errors));
  must(chain.send("validator", bond_message(v1::ROLE_VALIDATOR, Amount::tokens(100))));
  const Amount before = contracts::Holdings::of(chain.account("validator")).total();
  must(chain.put("validator", challenge_of(chain, errors)));
  chain.finish_stage();
  EXPECT_EQ(chain.dispute(1).outcome(), v1::OUTCOME_MOOT);
  EXPECT_EQ(contracts::Holdings::of(chain.account("validator")).total(), before);
  EXPECT_TRUE(chain.supply_balances());
}

TEST_F(FalseBid, ReturnsNoMoreThanTheLeastFee) {
  must(challenge(chain, "validator", errors));
  must(chain.put("rival", bond_message(v1::ROLE_VALIDATOR, Amount::tokens(100))));
  v1::TransactionBody body = chain.body_of("rival", {challenge_of(chain, errors)});
  const Amount least{body.fee()};
  body.set_fee(Amount::tokens(5'000).units);
  must(chain.include(body));
  chain.finish_stage();
  EXPECT_EQ(chain.wealth("rival"), poorer_by(10'000) + least);
}

TEST_F(FalseBid, IsNotClearedByAThrownChallenge) {
  must(challenge(chain, "watcher", target_of(0, v1::TREE_U)));
  chain.end_block();
  must(chain.send("rival", move_in(chain, 0, workings)));
  must(chain.send("watcher", pick_in(chain, 0, 0)));
  must(chain.send("rival", move_in(chain, 0, workings)));
  EXPECT_EQ(chain.dispute(0).outcome(), v1::OUTCOME_DEFENDER_WON);
  must(challenge(chain, "validator", errors));
  chain.finish_stage();
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_DISPROVED);
}

TEST_F(FalseBid, TakesEachMoveOnceFromItsOwnSideAndInTime) {
  must(challenge(chain, "validator", target_of(0, v1::TREE_V)));
  EXPECT_EQ(code_of(chain.send("validator", challenge_of(chain, target_of(0, v1::TREE_V)))), Code::already_done);
  EXPECT_EQ(code_of(chain.put("validator", pick_in(chain, 0, 0))), Code::not_allowed);
  const v1::Message opening = move_in(chain, 0, workings);
  EXPECT_EQ(code_of(chain.put("solver", opening)), Code::not_allowed);
  EXPECT_EQ(code_of(chain.put("rival", opening)), accepted);
  EXPECT_EQ(code_of(chain.send("rival", opening)), Code::already_done);
  EXPECT_EQ(code_of(chain.put("validator", pick_in(chain, 0, 12))), Code::out_of_range);
  must(chain.send("validator", pick_in(chain, 0, 11)));

  v1::Message padded = move_in(chain, 0, workings);
  padded.mutable_show_leaf()->set_custody_proof(Bytes(50'000, 'x'));
  EXPECT_EQ(code_of(chain.put("rival", padded)), Code::malformed);
  chain.skip_to(chain.cycle().deadline());
  EXPECT_EQ(code_of(challenge(chain, "watcher", errors)), Code::too_late);
  chain.skip_to(chain.dispute(0).deadline());
  EXPECT_EQ(chain.dispute(0).outcome(), v1::OUTCOME_CHALLENGER_WON) << "a refused move does not stop the clock";
}

TEST(Stalling, ByFiftyFalseBidsAndFiftyFalseChallengersEndsInSevenRounds) {
  CourtPlan plan;
  const auto stallers = numbered("staller", 50);
  std::ranges::copy(stallers, std::back_inserter(plan.others));
  LocalChain chain = court(plan);
  const Workings workings = arbitrary_workings(chain);
  std::vector<Offer> offers{{"solver", workings.solution().value()}};
  for (int index = 0; index < 50; ++index)
    offers.push_back({stallers[index], claiming_error(offers[0].solution, index * 37 % 50)});
  make_bids(chain, offers);

  std::vector<int> examined;
  std::vector<uint64_t> errors;
  while (!contracts::has_ended(chain.cycle())) {
    attest_all(chain, plan.attesters, &workings);
    const v1::Cycle cycle = chain.cycle();
    examined.push_back(cycle.examined_size());
    for (const uint32_t bid : cycle.examined()) {
      errors.push_back(chain.bid(bid).rsbe());
      for (const std::string& challenger : bid == 0 ? stallers : std::vector<std::string>{"validator"}) {
        must(challenge(chain, challenger, target_of(bid, v1::TREE_ERROR)));
      }
    }
    chain.end_block();
    for (uint32_t dispute = cycle.disputes(); dispute < chain.cycle().disputes(); ++dispute) {
      if (contracts::awaits(chain.dispute(dispute), address_of("solver")))
        must(chain.put("solver", move_in(chain, dispute, workings)));
    }
    chain.finish_stage();
  }
  EXPECT_EQ(examined, (std::vector{1, 2, 4, 8, 16, 16, 4}));
  EXPECT_TRUE(std::ranges::is_sorted(errors));
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_WON);
  EXPECT_EQ(chain.wealth("solver"), richer_by(500 + 50 * 50));
  EXPECT_EQ(chain.wealth("validator"), richer_by(50 * 5'000));
  for (const std::string& staller : stallers) EXPECT_EQ(chain.wealth(staller), poorer_by(10'100));
}

TEST(Stalling, ByAFloodOfWithdrawalsStopsNoClock) {
  CourtPlan plan;
  const auto stallers = numbered("staller", 3000);
  std::ranges::copy(stallers, std::back_inserter(plan.others));
  plan.parameters.set_withdrawal_blocks(2);
  LocalChain chain = court(plan);
  const Workings workings = arbitrary_workings(chain);
  make_bids(chain, {{"solver", workings.solution().value()}});
  attest_all(chain, plan.attesters, &workings);
  for (const std::string& staller : stallers) {
    must(chain.put(staller, bond_message(v1::ROLE_STAKER, Amount::tokens(1))));
    must(chain.put(staller, unbond_message(v1::ROLE_STAKER, {})));
  }
  must(challenge(chain, "validator", target_of(0, v1::TREE_ERROR)));
  chain.end_block();
  chain.skip_to(chain.dispute(0).deadline());
  EXPECT_EQ(chain.dispute(0).outcome(), v1::OUTCOME_CHALLENGER_WON);
  EXPECT_GT(chain.account(stallers.back()).stake().leaving(), 0U);
}

TEST(Stalling, ByAThousandDisputesThatExpireTogetherIsWorkedOffInSteps) {
  CourtPlan plan;
  const auto stallers = numbered("staller", 1000);
  std::ranges::copy(stallers, std::back_inserter(plan.others));
  LocalChain chain = court(plan);
  const Workings workings = arbitrary_workings(chain);
  make_bids(chain, {{"solver", workings.solution().value()}});
  attest_all(chain, plan.attesters, &workings);
  for (const std::string& staller : stallers) must(challenge(chain, staller, target_of(0, v1::TREE_ERROR)));
  chain.end_block();
  for (uint32_t dispute = 0; dispute < 1000; ++dispute) must(chain.put("solver", move_in(chain, dispute, workings)));
  chain.end_block();
  chain.skip_to(chain.dispute(999).deadline());
  EXPECT_EQ(chain.dispute(999).outcome(), v1::OUTCOME_OPEN);
  EXPECT_EQ(code_of(chain.put("staller999", pick_in(chain, 999, 0))), Code::too_late);
  chain.finish_stage();
  EXPECT_EQ(chain.wealth("solver"), richer_by(500 + 1000 * 50));
}

}  // namespace crosscheck::testing
