#include "contracts/ledger.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {

TEST(Cycles, EndUnpaidWithNoVoters) {
  LocalChain chain(local_genesis({}));
  chain.skip_to(v1::STAGE_UNPAID);
  EXPECT_TRUE(chain.cycle().unpaid_because().contains("no voter"));
  EXPECT_EQ(chain.cycle(2).stage(), v1::STAGE_VOTING);
  EXPECT_EQ(chain.cycle(2).deadline(), 80U);
}

TEST(Cycles, EndUnpaidWithNoAttesters) {
  const LocalChain chain = court({.attesters = {}});
  EXPECT_EQ(chain.cycle().stage(), v1::STAGE_UNPAID);
  EXPECT_TRUE(chain.cycle().unpaid_because().contains("no attester"));
}

TEST(Cycles, ReturnEveryBondWhenTheAttestersHaveLeft) {
  LocalChain chain = court();
  for (const std::string& attester : CourtPlan().attesters)
    must(chain.put(attester, unbond_message(v1::ROLE_ATTESTER, {})));
  make_bids(chain, {{"solver", arbitrary_workings(chain).solution().value()},
                    {"rival", arbitrary_workings(chain, 2).solution().value()}});
  EXPECT_EQ(chain.cycle().stage(), v1::STAGE_UNPAID);
  EXPECT_EQ(chain.total_at_risk(), Amount{});
  EXPECT_EQ(chain.wealth("solver"), opening_balance);
}

TEST(Cycles, ReopenBiddingThreeTimesAndFineAnUnopenedBid) {
  LocalChain chain = court();
  const v1::Solution solution = arbitrary_workings(chain).solution().value();
  seal(chain, {"solver", solution});
  chain.skip_to(v1::STAGE_OPEN);
  chain.finish_stage();
  chain.skip_to(v1::STAGE_OPEN);
  EXPECT_EQ(code_of(chain.put("solver", opening_of(0, solution))), Code::too_late);
  chain.skip_to(v1::STAGE_UNPAID);
  EXPECT_EQ(chain.cycle().bidding(), 3U);
  EXPECT_EQ(chain.wealth("solver"), poorer_by(1000));
  EXPECT_EQ(chain.total_at_risk(), Amount{});
  EXPECT_EQ(contracts::tables::supply.get(chain.state()).minted(), 0U);
}

TEST(Cycles, SettleOnABidFromAReopenedBidding) {
  LocalChain chain = court();
  make_bids(chain, {});
  const Workings workings = arbitrary_workings(chain);
  make_bids(chain, {{"solver", workings.solution().value()}});
  attest_all(chain, CourtPlan().attesters, &workings);
  chain.finish_stage();
  EXPECT_EQ(chain.cycle().stage(), v1::STAGE_SETTLED);
  EXPECT_EQ(chain.wealth("solver"), richer_by(500));
  EXPECT_EQ(chain.wealth("attester0"), opening_balance + Amount{166'666'666});
}

TEST(Cycles, OpenOnlyTheSealedSolutionAndGiveATieToTheEarlierBid) {
  LocalChain chain = court();
  const v1::Solution solution = arbitrary_workings(chain).solution().value();
  const v1::Solution negative = claiming_error(solution, -1);
  for (const Offer& offer : {Offer{"solver", solution}, {"rival", solution}, {"watcher", negative}}) seal(chain, offer);
  chain.skip_to(v1::STAGE_OPEN);
  EXPECT_EQ(code_of(chain.put("solver", opening_of(0, claiming_error(solution, 1)))), Code::wrong_secret);
  EXPECT_EQ(code_of(chain.put("rival", opening_of(0, solution))), Code::not_found);
  EXPECT_EQ(code_of(chain.put("watcher", opening_of(2, negative))), Code::out_of_range);
  must(chain.put("rival", opening_of(1, solution)));
  must(chain.put("solver", opening_of(0, solution)));
  EXPECT_EQ(code_of(chain.put("solver", opening_of(0, solution))), Code::already_done);
  chain.finish_stage();
  EXPECT_EQ(chain.cycle().examined(0), 0U);
}

TEST(Cycles, RunSeveralEvaluationsAtOnce) {
  CourtPlan plan;
  plan.parameters.set_voting_blocks(8);
  plan.parameters.set_bid_blocks(20);
  plan.parameters.set_challenge_blocks(30);
  plan.parameters.set_salt_blocks(2);
  plan.parameters.set_attest_blocks(2);
  plan.parameters.set_open_blocks(2);
  plan.others.emplace_back("voter2");
  LocalChain chain = court(plan);
  for (const std::string& attester : plan.attesters)
    must(chain.put(attester, bond_message(v1::ROLE_ATTESTER, Amount::tokens(6000))));
  const Workings first = arbitrary_workings(chain);
  seal(chain, {"solver", first.solution().value()});
  fill_matrix(chain, {10, 10, 12}, 12);
  const Workings second = arbitrary_workings(chain, 2, 2);
  seal(chain, {"solver", second.solution().value()}, 2);
  for (const auto& [cycle, workings] : {std::pair{1, &first}, {2, &second}}) {
    chain.skip_to(v1::STAGE_OPEN, cycle);
    must(chain.put("solver", opening_of(0, workings->solution().value(), cycle)));
    chain.finish_stage(cycle);
    attest_all(chain, plan.attesters, workings, cycle);
  }
  EXPECT_EQ(chain.cycle(1).stage(), v1::STAGE_CHALLENGE);
  EXPECT_EQ(chain.total_at_risk(), Amount::tokens(2 * 13'000));
  chain.skip_to(v1::STAGE_SETTLED, 2);
  EXPECT_EQ(chain.wealth("solver"), richer_by(1000));
  EXPECT_EQ(chain.cycle(2).rows(), 1U) << "recast votes make no row";
}

TEST(Cycles, SettleWithZeroErrorAndWithTheLargestSums) {
  for (const int64_t error : {int64_t{0}, INT64_MAX}) {
    LocalChain chain = court();
    const Workings workings = arbitrary_workings(chain);
    make_bids(chain, {{"solver", claiming_error(workings.solution().value(), error)}});
    attest_all(chain, CourtPlan().attesters, &workings);
    chain.skip_to(v1::STAGE_SETTLED);
    EXPECT_TRUE(chain.supply_balances());
  }
}

TEST(Cycles, StopMintingAtTheLargestSupply) {
  v1::Genesis genesis = local_genesis({"voter0", "solver", "attester0", "whale"});
  genesis.mutable_accounts(3)->set_balance((contracts::max_supply - Amount::tokens(3'010'100)).units);
  LocalChain chain(genesis);
  must(chain.put("attester0", bond_message(v1::ROLE_ATTESTER, Amount::tokens(1000))));
  fill_matrix(chain, {10}, 10);
  const Workings workings = arbitrary_workings(chain);
  make_bids(chain, {{"solver", workings.solution().value()}});
  attest_all(chain, {"attester0"}, &workings);
  chain.skip_to(v1::STAGE_SETTLED);
  EXPECT_EQ(chain.wealth("solver"), richer_by(100));
  EXPECT_TRUE(chain.supply_balances());
}

TEST(Cycles, KeepTheirDetailsThroughTheClaimWaitAndTheHistory) {
  CourtPlan plan{.attesters = {}};
  plan.parameters.set_history_blocks(5);
  LocalChain chain = court(plan);
  chain.skip_to(chain.height() + 34);
  EXPECT_FALSE(chain.cycle().cleared());
  chain.end_block();
  EXPECT_TRUE(chain.cycle().cleared());
}

TEST(Cycles, ClearInStepsAndLeaveOnlyTheSummary) {
  LocalChain chain = court({.lengths = std::vector<uint32_t>(300, 70), .relations = 70});
  const Workings workings = arbitrary_workings(chain);
  make_bids(chain,
            {{"solver", workings.solution().value()}, {"rival", claiming_error(*workings.solution(), INT64_MAX)}});
  attest_all(chain, CourtPlan().attesters, &workings);
  must(challenge(chain, "validator", target_of(0, v1::TREE_U)));
  must(chain.send("watcher", sample_of(chain, target_of(0, v1::TREE_V, address_of("attester1").view()), 3)));
  must(chain.send("solver", move_in(chain, 0, workings)));
  chain.skip_to(v1::STAGE_SETTLED);
  for (uint32_t row = 1; row < 300; ++row) must(chain.put("watcher", claim_of(workings, row)));
  chain.skip_to(chain.height() + 400);
  EXPECT_FALSE(chain.cycle().cleared()) << "one row is unpaid";
  EXPECT_EQ(contracts::wanted_matrices(chain.state()).size(), 2U);

  must(chain.send("watcher", claim_of(workings, 0)));
  for (int block = 0; block < 40; ++block) EXPECT_LT(chain.end_block().changes.size(), 300U);
  EXPECT_TRUE(contracts::wanted_matrices(chain.state()).empty());
  std::set<char> tables_left;
  for (const auto& [key, value] : chain.state().entries()) tables_left.insert(key.front());
  EXPECT_EQ(std::string(tables_left.begin(), tables_left.end()), "ABCEHLNOPQRSacirtv");
  EXPECT_EQ(code_of(chain.put("watcher", claim_of(workings, 0))), Code::already_done);
}

}  // namespace crosscheck::testing
