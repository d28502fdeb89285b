#include "contracts/attester_pool.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {

class Staking : public ::testing::Test {
 protected:
  static v1::RevealStake opening(const std::string& name, Amount amount) {
    return contracts::stake_opening(key_of(name), local_chain_id, 1, amount);
  }
  static v1::Message commitment(const std::string& name, Amount amount) {
    return client::commit_stake_message(key_of(name), local_chain_id, 1, amount);
  }
  std::optional<Code> reveal(const v1::RevealStake& opened) {
    return code_of(chain.put("bob", client::reveal_stake_message(opened)));
  }

  LocalChain chain{local_genesis({"alice", "bob", "carol"})};
};

TEST_F(Staking, LetsAnyoneRevealWhatTheKeyAloneRecovers) {
  const Amount stake{3'270'000};
  must(chain.put("alice", bond_message(v1::ROLE_STAKER, Amount::tokens(2))));
  must(chain.send("alice", commitment("alice", stake)));
  EXPECT_EQ(reveal(opening("alice", stake)), Code::wrong_stage);
  chain.skip_to(v1::STAGE_REVEAL);
  EXPECT_EQ(code_of(chain.put("alice", commitment("alice", Amount::tokens(1)))), Code::wrong_stage);
  EXPECT_EQ(reveal(opening("alice", Amount::tokens(5))), Code::wrong_secret);

  const Bytes committed = contracts::tables::participants.get(chain.state(), 1, address_of("alice")).commitment();
  const auto recovered = contracts::recover_stake_opening(key_of("alice"), local_chain_id, 1, committed).value();
  EXPECT_EQ(reveal(recovered), accepted);
  EXPECT_EQ(reveal(recovered), Code::already_done);
  chain.end_block();
  EXPECT_EQ(chain.account("alice").stake().amount(), stake.units);
  EXPECT_EQ(chain.cycle().rows(), 0U) << "it cast no votes";
}

TEST_F(Staking, OpensNoCopiedCommitment) {
  must(chain.put("alice", commitment("alice", Amount::tokens(5))));
  must(chain.put("carol", commitment("alice", Amount::tokens(5))));
  chain.skip_to(v1::STAGE_REVEAL);
  v1::RevealStake copied = opening("alice", Amount::tokens(5));
  copied.set_account(address_of("carol").str());
  EXPECT_EQ(reveal(copied), Code::wrong_secret);
}

TEST_F(Staking, KeepsToOneToFiveInHundredths) {
  for (const uint64_t units : {990'000, 5'010'000, 1'005'000}) {
    EXPECT_EQ(reveal(opening("alice", Amount{units})), Code::out_of_range);
    EXPECT_EQ(code_of(chain.put("alice", bond_message(v1::ROLE_STAKER, Amount{units}))), Code::out_of_range);
  }
}

TEST_F(Staking, ReturnsAStakeOnlyAfterTheLatestWait) {
  must(chain.send("alice", bond_message(v1::ROLE_STAKER, Amount::tokens(5))));
  must(chain.send("alice", unbond_message(v1::ROLE_STAKER, Amount::tokens(3))));
  chain.skip_to(9);
  must(chain.send("alice", unbond_message(v1::ROLE_STAKER, {})));
  chain.skip_to(29);
  EXPECT_EQ(chain.account("alice").stake().leaving(), Amount::tokens(5).units);
  chain.end_block();
  EXPECT_FALSE(chain.account("alice").has_stake());
  EXPECT_EQ(chain.wealth("alice"), opening_balance);
}

TEST_F(Staking, TopsABondUpOnceHoweverOftenItIsAsked) {
  const v1::Message bond = bond_message(v1::ROLE_SOLVER, Amount::tokens(700));
  EXPECT_EQ(code_of(chain.put("alice", bond)), accepted);
  EXPECT_EQ(code_of(chain.send("alice", bond)), Code::already_done);
  EXPECT_EQ(chain.account("alice").solver().amount(), Amount::tokens(700).units);
  must(chain.send("alice", unbond_message(v1::ROLE_SOLVER, {})));
  EXPECT_EQ(Amount{chain.account("alice").balance()} + chain.fees_paid("alice"), opening_balance);
}

TEST(Bonds, StayWhileTheyAreAtRisk) {
  LocalChain chain = court();
  make_bids(chain, {{"solver", arbitrary_workings(chain).solution().value()}});
  EXPECT_EQ(code_of(chain.put("solver", unbond_message(v1::ROLE_SOLVER, {}))), Code::not_allowed);
  EXPECT_EQ(code_of(chain.put("attester0", unbond_message(v1::ROLE_ATTESTER, {}))), Code::not_allowed);
}

TEST(Bonds, BuyAPlaceInAFullPoolFromTheSmallest) {
  v1::Parameters parameters = quick_parameters();
  parameters.set_max_attesters(2);
  LocalChain chain(local_genesis({"a", "b", "c"}, parameters));
  const auto bond = [&](const std::string& name, uint32_t tokens) {
    return code_of(chain.send(name, bond_message(v1::ROLE_ATTESTER, Amount::tokens(tokens))));
  };
  const auto is_member = [&](const std::string& name) {
    return contracts::bond_in_pool(contracts::read_pool(chain.state()), address_of(name)).has_value();
  };
  EXPECT_EQ(bond("a", 999), Code::bond_too_low);
  EXPECT_EQ(bond("a", 3000), accepted);
  EXPECT_EQ(bond("b", 2000), accepted);
  EXPECT_EQ(bond("c", 2000), Code::bond_too_low);
  EXPECT_EQ(bond("c", 2001), accepted);
  EXPECT_TRUE(is_member("a") && !is_member("b") && is_member("c"));
  must(chain.send("a", unbond_message(v1::ROLE_ATTESTER, Amount::tokens(500))));
  EXPECT_FALSE(is_member("a"));
  EXPECT_EQ(chain.account("a").attester().leaving(), Amount::tokens(2500).units);
}

}  // namespace crosscheck::testing
