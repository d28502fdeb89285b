#include "contracts/attester_pool.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {

/// At the start of the attest stage, with three attesters asked about the solver's bid, and a worse one waiting.
class Custody : public ::testing::Test {
 protected:
  Custody() {
    make_bids(chain,
              {{"solver", workings.solution().value()}, {"rival", claiming_error(*workings.solution(), INT64_MAX)}});
  }

  void vouch(const std::string& attester) { must(chain.put(attester, attestation(chain, attester, &workings))); }
  void deny(const std::string& attester) { must(chain.put(attester, attestation(chain, attester, nullptr))); }
  static v1::Target custody(const std::string& attester, v1::Tree tree = v1::TREE_V) {
    return target_of(0, tree, address_of(attester).view());
  }
  v1::Message report(const Signature& salt) const {
    v1::Message message = message_from("report_salt { cycle: 1 }");
    message.mutable_report_salt()->set_attester(address_of("attester0").str());
    message.mutable_report_salt()->set_salt(salt.str());
    return message;
  }

  const std::vector<std::string> attesters = CourtPlan().attesters;
  LocalChain chain = court();
  const Workings workings = arbitrary_workings(chain);
};

TEST_F(Custody, FinesAndDropsASilentAttesterAndPaysTheOthers) {
  attest_all(chain, {"attester1", "attester2"}, &workings);
  chain.skip_to(v1::STAGE_SETTLED);
  EXPECT_EQ(chain.wealth("attester0"), poorer_by(100));
  EXPECT_EQ(chain.wealth("attester1"), richer_by(250));
  EXPECT_EQ(contracts::read_pool(chain.state()).size(), 2U);
  EXPECT_EQ(chain.total_at_risk(), Amount{});
}

TEST_F(Custody, ForfeitsAnUnrevealedSaltAndACopiedAnswer) {
  vouch("attester0");
  vouch("attester1");
  must(chain.put("attester2", attestation(chain, "attester1", &workings)));
  chain.skip_to(v1::STAGE_SALT);
  must(chain.put("attester1", salt_message(chain, "attester1")));
  EXPECT_EQ(code_of(chain.put("attester2", salt_message(chain, "attester1"))), Code::wrong_secret);
  EXPECT_EQ(code_of(chain.put("attester2", salt_message(chain, "attester2"))), Code::wrong_secret);
  chain.finish_stage();
  EXPECT_EQ(chain.wealth("attester0"), poorer_by(1000));
  EXPECT_EQ(chain.wealth("attester2"), poorer_by(1000));
  chain.finish_stage();
  EXPECT_EQ(chain.cycle().draws(), 2U) << "one seat of three is no majority";
}

TEST_F(Custody, ForfeitsASaltShownEarlyButNotLate) {
  EXPECT_EQ(code_of(chain.send("watcher", report(salt_of(chain, "attester1")))), Code::wrong_secret);
  for (const std::string& attester : attesters) vouch(attester);
  chain.end_block();
  LocalChain late = chain;
  late.skip_to(v1::STAGE_SALT);
  EXPECT_EQ(code_of(late.send("watcher", report(salt_of(chain, "attester0")))), Code::wrong_stage);

  must(chain.send("watcher", report(salt_of(chain, "attester0"))));
  EXPECT_EQ(code_of(chain.send("watcher", report(salt_of(chain, "attester0")))), Code::already_done);
  EXPECT_EQ(chain.wealth("attester0"), poorer_by(1000));
  EXPECT_EQ(chain.wealth("watcher"), richer_by(500));
}

TEST_F(Custody, BurnsTheBondOfABidThatTwoCommitteesDeny) {
  attest_all(chain, attesters, nullptr);
  chain.finish_stage();
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_EXAMINED);
  attest_all(chain, attesters, nullptr);
  chain.finish_stage();
  EXPECT_EQ(chain.wealth("solver"), poorer_by(10'000));
  EXPECT_EQ(chain.cycle().rounds(), 2U);
  EXPECT_EQ(chain.draw().number(), 2U);
}

TEST_F(Custody, ReturnsTheBondIfOneCommitteeDeniesByOnlyTwoThirds) {
  attest_all(chain, attesters, nullptr);
  chain.finish_stage();
  vouch("attester0");
  deny("attester1");
  deny("attester2");
  reveal_salts(chain, attesters);
  chain.finish_stage();
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_UNAVAILABLE);
  EXPECT_EQ(chain.wealth("solver"), opening_balance);
}

TEST_F(Custody, PaysOnlyThoseThatHeldTheWinnerInTheSecondCommittee) {
  attest_all(chain, attesters, nullptr);
  chain.finish_stage();
  deny("attester0");
  attest_all(chain, {"attester1", "attester2"}, &workings);
  chain.finish_stage();
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_WON);
  EXPECT_EQ(chain.wealth("attester0"), poorer_by(1000)) << "it answered, and kept its salt";
  EXPECT_EQ(chain.wealth("attester2"), richer_by(250));
}

TEST_F(Custody, LetsNoWithheldBidWinOnLazyAttestersWord) {
  must(chain.put("attester0", lazy_attestation(chain, "attester0")));
  must(chain.put("attester1", lazy_attestation(chain, "attester1")));
  deny("attester2");
  reveal_salts(chain, attesters);
  must(chain.put("validator", sample_of(chain, custody("attester0"), 5)));
  must(chain.send("validator", sample_of(chain, custody("attester1"), 5)));
  EXPECT_EQ(code_of(chain.send("attester0", move_in(chain, 0, workings))), Code::bad_proof)
      << "even with the rows to hand";
  chain.finish_stage();
  attest_all(chain, attesters, nullptr);
  chain.finish_stage();
  EXPECT_EQ(chain.bid(0).status(), v1::BID_STATUS_UNAVAILABLE);
  EXPECT_EQ(chain.wealth("validator"), richer_by(1000));
  EXPECT_EQ(chain.wealth("attester1"), poorer_by(1000));
}

TEST_F(Custody, GivesSomeSamplesFreeAndSellsTheRest) {
  attest_all(chain, attesters, &workings);
  must(chain.put("rival", sample_of(chain, custody("attester0"), 0)));
  EXPECT_EQ(code_of(chain.put("rival", sample_of(chain, custody("attester0"), 0))), Code::already_done);
  EXPECT_EQ(code_of(chain.put("rival", sample_of(chain, custody("attester0", v1::TREE_U), 2))), Code::out_of_range);
  must(chain.put("rival", sample_of(chain, custody("attester0", v1::TREE_U), 1, Amount::tokens(1))));
  EXPECT_EQ(code_of(chain.put("validator", sample_of(chain, custody("attester0"), 11))), Code::fee_too_low);
  must(chain.send("validator", sample_of(chain, custody("attester0"), 11, Amount::tokens(9))));
  for (uint32_t dispute = 0; dispute < 3; ++dispute) must(chain.put("attester0", move_in(chain, dispute, workings)));
  chain.skip_to(v1::STAGE_SETTLED);
  EXPECT_EQ(chain.wealth("rival"), opening_balance);
  EXPECT_EQ(chain.wealth("validator"), poorer_by(1));
  EXPECT_EQ(chain.wealth("attester0"), chain.wealth("attester1") + Amount{500'000});
}

TEST_F(Custody, TakesOneAnswerForEachBidFromASeatedAttester) {
  v1::Message doubled = attestation(chain, "attester0", &workings);
  doubled.mutable_attest()->add_answers();
  EXPECT_EQ(code_of(chain.put("attester0", doubled)), Code::malformed);
  EXPECT_EQ(code_of(chain.put("watcher", attestation(chain, "watcher", &workings))), Code::not_found);
  vouch("attester0");
  EXPECT_EQ(code_of(chain.put("attester0", attestation(chain, "attester0", nullptr))), Code::already_done);
}

TEST(Committees, GiveNoSeatsForABondAddedAfterThePoolWasFixed) {
  LocalChain chain = court({.seats = 15});
  must(chain.put("attester0", bond_message(v1::ROLE_ATTESTER, Amount::tokens(50'000))));
  make_bids(chain, {{"solver", arbitrary_workings(chain).solution().value()}});
  EXPECT_EQ(chain.draw().size(), 3U);
  EXPECT_EQ(chain.account("attester0").attester().at_risk(), Amount::tokens(1'000).units);
}

TEST(Committees, LeaveEmptyTheSeatsOfAttestersThatAnotherCycleHolds) {
  CourtPlan plan;
  plan.parameters.set_challenge_blocks(500);
  LocalChain chain = court(plan);
  const Workings first = arbitrary_workings(chain);
  make_bids(chain, {{"solver", first.solution().value()}});
  attest_all(chain, plan.attesters, &first);
  fill_matrix(chain, {40}, 40);
  must(chain.put("attester0", bond_message(v1::ROLE_ATTESTER, Amount::tokens(50'000))));
  make_bids(chain, {{"rival", arbitrary_workings(chain, 2, 2).solution().value()}}, 2);
  const auto count = contracts::count_seats(chain.draw(2), 0);
  EXPECT_EQ(count.all, 3U);
  EXPECT_EQ(count.unavailable, 1U) << "the one attester with a free bond is not the whole committee";
}

TEST(Committees, LetNoThirdOfTheBondBurnAnHonestBidInAThousandCycles) {
  v1::Parameters parameters = quick_parameters();
  parameters.set_seats(15);
  parameters.set_voting_blocks(100);
  const std::vector<std::string> honest{"honest0", "honest1"};
  LocalChain chain(local_genesis({"voter0", "solver", "honest0", "honest1", "hostile"}, parameters));
  for (const char* name : {"honest0", "honest1", "hostile"}) {
    must(chain.put(name, bond_message(v1::ROLE_ATTESTER, Amount::tokens(100'000))));
  }
  post_relations(chain, "voter0", 10'000);
  int hostile_seats = 0;
  int draws = 0;
  int won = 0;
  for (uint32_t cycle = 1; cycle <= 1000; ++cycle) {
    std::vector<v1::Vote> votes(10);
    for (uint32_t step = 0; step < 10; ++step) votes[step] = vote_on_relation((cycle - 1) * 10 + step, 1);
    cast(chain, "voter0", votes);
    must(chain.put("voter0", client::commit_stake_message(key_of("voter0"), local_chain_id, cycle, Amount::tokens(5))));
    chain.skip_to(v1::STAGE_REVEAL, cycle);
    must(chain.put("voter0", client::reveal_stake_message(contracts::stake_opening(key_of("voter0"), local_chain_id,
                                                                                   cycle, Amount::tokens(5)))));
    chain.finish_stage(cycle);
    const Workings workings = arbitrary_workings(chain, cycle, cycle);
    for (int bidding = 0; bidding < 2 && !contracts::has_ended(chain.cycle(cycle)); ++bidding) {
      make_bids(chain, {{"solver", workings.solution().value()}}, cycle);
      for (; chain.cycle(cycle).stage() == v1::STAGE_ATTEST; ++draws) {
        const v1::Draw draw = chain.draw(cycle);
        if (const v1::Seat* seat = contracts::find_seat(draw, address_of("hostile").view())) {
          hostile_seats += static_cast<int>(seat->count());
          must(chain.put("hostile", attestation(chain, "hostile", nullptr, cycle)));
        }
        for (const std::string& name : honest) {
          if (contracts::find_seat(draw, address_of(name).view()) != nullptr)
            must(chain.put(name, attestation(chain, name, &workings, cycle)));
        }
        reveal_salts(chain, {"honest0", "honest1", "hostile"}, cycle);
        chain.finish_stage(cycle);
      }
    }
    if (chain.cycle(cycle).stage() != v1::STAGE_SETTLED) continue;
    ++won;
    must(chain.put("solver", claim_of(workings, 0, cycle)));
  }
  EXPECT_NEAR(hostile_seats / (15.0 * draws), 1.0 / 3, 0.015);
  EXPECT_GT(draws, 1040) << "the hostile third sometimes holds a majority";
  EXPECT_GE(won, 999);
  EXPECT_EQ(chain.wealth("solver"), richer_by(500 * won));
}

}  // namespace crosscheck::testing
