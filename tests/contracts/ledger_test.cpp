#include "contracts/genesis.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {

class Ledger : public ::testing::Test {
 protected:
  static v1::Message pay_bob(Amount amount) { return client::send_message(address_of("bob"), amount); }

  /// The block must come out as an empty one would.
  void expect_refused(const v1::TransactionBody& body, Code code) {
    LocalChain empty = chain;
    EXPECT_EQ(code_of(chain.include(body)), code) << body.ShortDebugString();
    chain.end_block();
    empty.end_block();
    EXPECT_TRUE(chain.state().entries() == empty.state().entries());
  }

  LocalChain chain{local_genesis({"alice"})};
};

TEST_F(Ledger, MovesTokensAndSplitsTheFee) {
  v1::TransactionBody body = chain.body_of("alice", {pay_bob(Amount::tokens(3))});
  body.set_fee(1001);
  must(chain.include(body));
  chain.end_block();
  EXPECT_EQ(chain.account("alice").balance(), poorer_by(3).units - 1001);
  EXPECT_EQ(chain.account("bob").balance(), Amount::tokens(3).units);
  EXPECT_EQ(chain.account("producer").balance(), 500U);
  EXPECT_EQ(contracts::tables::supply.get(chain.state()).burnt(), 501U);
  EXPECT_TRUE(chain.supply_balances());
}

TEST_F(Ledger, AppliesAllMessagesOrNoneButTakesTheFee) {
  const auto body = chain.body_of("alice", {pay_bob(Amount::tokens(1)), pay_bob(Amount{UINT64_MAX})});
  EXPECT_EQ(must(chain.include(body)).code(), v1::CODE_UNFUNDED);
  chain.end_block();
  EXPECT_EQ(chain.account("bob").balance(), 0U);
  EXPECT_EQ(chain.account("alice").balance(), opening_balance.units - body.fee());
}

TEST_F(Ledger, RefusesBadTermsAndChangesNothing) {
  chain.end_block();
  const auto with = [&](auto setter, uint64_t value) {
    v1::TransactionBody body = chain.body_of("alice", {pay_bob(Amount{1})});
    (body.*setter)(value);
    return body;
  };
  expect_refused(with(&v1::TransactionBody::set_expiry_height, chain.height()), Code::expired);
  expect_refused(with(&v1::TransactionBody::set_expiry_height, chain.height() + 601), Code::expiry_too_far);
  expect_refused(with(&v1::TransactionBody::set_fee, 109), Code::fee_too_low);
  expect_refused(with(&v1::TransactionBody::set_fee, UINT64_MAX), Code::unfunded);
  expect_refused(chain.body_of("nobody", {pay_bob(Amount{1})}), Code::unfunded);
  EXPECT_TRUE(chain.include(with(&v1::TransactionBody::set_expiry_height, chain.height() + 600)));
}

TEST_F(Ledger, RefusesMalformedMessages) {
  const v1::Vote on_itself = client::vote_on(item_number(1), item_number(1), 1);
  const v1::Vote too_strong = vote_on_relation(1, 2);
  for (const v1::Message& message :
       {v1::Message(), pay_bob({}), client::send_message(Address{}, Amount{1}), message_from("ballot {}"),
        client::ballot_message({&on_itself, 1}), client::ballot_message({&too_strong, 1}),
        message_from("post_item { item: 'short' }"), message_from("bond { role: 9 target: 1 }"),
        message_from("challenge { cycle: 1 target { tree: 7 } }"),
        message_from("open_bid { solution { rank: 17 } }")}) {
    expect_refused(chain.body_of("alice", {message}), Code::malformed);
  }
  expect_refused(chain.body_of("alice", {}), Code::malformed);
  expect_refused(chain.body_of("alice", {client::ballot_message(std::vector(257, vote_on_relation(1, 1)))}),
                 Code::oversized);
}

TEST_F(Ledger, LetsNoFreeMessageCarryAPaidOneOrFail) {
  const v1::Message free = message_from("pick_node { turn { cycle: 1 } }");
  expect_refused(chain.body_of("alice", {free, pay_bob(Amount{1})}), Code::malformed);
  expect_refused(chain.body_of("alice", {free, free}), Code::malformed);
  expect_refused(chain.body_of("alice", {free}), Code::not_found);
}

TEST_F(Ledger, LetsNoPriorityMessageShareATransaction) {
  const v1::Message challenge = message_from("challenge { cycle: 1 target { tree: TREE_U } }");
  expect_refused(chain.body_of("alice", {challenge, challenge}), Code::malformed);
  expect_refused(chain.body_of("alice", std::vector(6, bond_message(v1::ROLE_SOLVER, Amount{1}))), Code::malformed);
}

TEST_F(Ledger, AdmitsNothingThatItsSenderCannotPayFor) {
  post_relations(chain, "alice", 2);
  must(chain.send("alice", pay_bob(Amount{300})));
  const auto admit = [&](const v1::Message& message) {
    const auto signed_body = sign_transaction(chain.body_of("bob", {message}), key_of("bob"), local_chain_id);
    return code_of(contracts::Admission(chain.state()).admit(must(Transaction::decode(signed_body)), {}));
  };
  const v1::Message two_columns = client::ballot_message(std::vector{vote_on_relation(0, 1), vote_on_relation(1, 1)});
  EXPECT_EQ(admit(bond_message(v1::ROLE_SOLVER, Amount{200})), Code::unfunded);
  EXPECT_EQ(admit(two_columns), Code::unfunded);
  must(chain.send("alice", two_columns));
  EXPECT_EQ(admit(two_columns), accepted);
}

TEST(Genesis, NamesWhatIsWrong) {
  const auto fault = [](const std::function<void(v1::Genesis&)>& spoil) {
    v1::Genesis genesis = local_genesis({"alice"});
    spoil(genesis);
    const auto state = contracts::genesis_state(genesis);
    return state ? "" : state.error().detail;
  };
  EXPECT_TRUE(fault([](v1::Genesis&) {}).empty());
  EXPECT_TRUE(fault([](v1::Genesis& genesis) { genesis.set_chain_id("A B"); }).contains("chain id"));
  EXPECT_TRUE(fault([](v1::Genesis& genesis) { genesis.clear_producers(); }).contains("producers"));
  EXPECT_TRUE(fault([](v1::Genesis& genesis) { *genesis.add_accounts() = genesis.accounts(0); }).contains("twice"));
  EXPECT_TRUE(
      fault([](v1::Genesis& genesis) { genesis.mutable_accounts(0)->set_balance(UINT64_MAX); }).contains("more than"));
  EXPECT_TRUE(fault([](v1::Genesis& genesis) { genesis.mutable_parameters()->set_seats(0); }).contains("seats"));
  EXPECT_TRUE(fault([](v1::Genesis& genesis) {
                genesis.mutable_parameters()->set_bid_blocks(9000);
              }).contains("voting_blocks"));
}

}  // namespace crosscheck::testing
