#include <gtest/gtest.h>

#include "contracts/producers/roster.h"
#include "contracts/views.h"
#include "core/merkle.h"
#include "tests/replica/cluster.h"
#include "tests/support/producer_messages.h"

namespace crosscheck::node {
namespace {

/// Four producers, and a fifth member that follows.
class ChangingProducers : public ::testing::Test {
 protected:
  static constexpr Amount small_bond{500'000};

  void SetUp() override {
    for (size_t number = 0; number < 4; ++number) {
      v1::Message message;
      message.mutable_send()->set_recipient(producer_key(number).address().str());
      message.mutable_send()->set_amount(100 * test_fee);
      send(user_key(0), message);
    }
  }

  const contracts::StateReader& state() { return cluster[0].store.state(); }
  uint64_t height() { return cluster[0].store.height().value; }
  v1::Parameters parameters() { return contracts::chain_of(state()).parameters(); }
  uint64_t passed() { return contracts::tables::governance.get(state()).passed(); }
  bool produces(const SecretKey& key) {
    return std::ranges::count(contracts::producers_of(state()).producers(), key.address().view(), &v1::Producer::key) >
           0;
  }
  void restart(size_t member) {
    cluster.crash(member);
    cluster.start(member);
  }

  /// Returns once member 0 has it in a block.
  void send(const SecretKey& key, const v1::Message& message) {
    v1::TransactionBody body;
    *body.add_messages() = message;
    body.set_fee(test_fee);
    body.set_expiry_height(height() + 10);
    const SubmitResult result = cluster.submit(0, sign_transaction(body, key, test_chain_id));
    ASSERT_TRUE(result.verdict) << result.verdict.error().detail;
    ASSERT_TRUE(cluster.run_until(
        [&] { return std::ranges::count(cluster[0].store.transaction_ids({height()}), result.id) > 0; }));
    ASSERT_EQ(cluster[0].store.blocks.back().receipts.at(0).detail(), "");
  }
  void pass(const v1::Message& motion) {
    for (size_t number = 0; number < 3; ++number) send(producer_key(number), motion);
  }
  void change(const std::function<void(v1::Parameters&)>& edit) {
    v1::Parameters changed = parameters();
    edit(changed);
    pass(testing::parameters_motion(passed(), changed));
  }
  void unbond(size_t producer, Amount keep) {
    v1::Message message;
    message.mutable_unbond()->set_role(v1::ROLE_PRODUCER);
    message.mutable_unbond()->set_target(keep.units);
    send(producer_key(producer), message);
  }

  Cluster cluster{11, 5};
};

TEST_F(ChangingProducers, AreFollowedLiveAcrossRestartsAndWhileCatchingUp) {
  change([](v1::Parameters& parameters) { parameters.set_producer_bond(small_bond.units); });
  const SecretKey newcomer = producer_key(4);
  cluster[4].signing_record.write(0, "");
  cluster[4].signer.emplace(newcomer, std::string(test_chain_id), cluster[4].signing_record, Height{height()});
  cluster[4].replica->sign_with(*cluster[4].signer);
  send(user_key(1), contracts::bond_producer_message(newcomer, test_chain_id, user_key(1).address(), small_bond));
  for (size_t number = 0; number < 3; ++number) unbond(number, small_bond);
  unbond(3, Amount{});
  cluster.crash(3);

  for (const uint64_t near_the_boundary : {49, 50, 51}) {
    ASSERT_TRUE(cluster.run_until([&] { return cluster[1].store.height().value >= near_the_boundary; }));
    restart(1);
  }
  // Three of the new four are a quorum only with the newcomer.
  cluster.crash(2);
  ASSERT_TRUE(cluster.reach(70));
  cluster.start(2);
  cluster.start(3);
  ASSERT_TRUE(cluster.reach(80));
  EXPECT_TRUE(produces(newcomer));
  EXPECT_FALSE(produces(producer_key(3)));
  const auto& blocks = cluster[3].store.blocks;
  for (size_t index = 0; index + 1 < blocks.size(); ++index) {
    const v1::Header& header = blocks[index].block.header;
    EXPECT_EQ(header.next_producers_hash(), blocks[index + 1].block.header.producers_hash());
    EXPECT_EQ(header.producers_hash() != header.next_producers_hash(), header.height() == 50);
  }
  EXPECT_TRUE(std::ranges::any_of(blocks, [&](const CommittedBlock& committed) {
    return committed.block.header.builder() == newcomer.address().view();
  }));
  EXPECT_EQ(cluster.disconnections, std::vector<std::string>{});
}

TEST_F(ChangingProducers, LoseOneWhoseSecondVoteOnlyAFollowerSaw) {
  const SecretKey offender = producer_key(2);
  const auto place = consensus::ProducerSet::from(contracts::producers_of(state()))->find(offender.address());
  cluster.filter = [&](size_t /*from*/, size_t to, v1::PeerMessage& message) {
    const auto is_its_prevote = [&](const auto& seen) { return seen.producer() == place && seen.step() == 1; };
    const uint64_t height = message.update().height();
    if (to == 4 && height <= 12 && std::ranges::any_of(message.update().statements(), is_its_prevote)) {
      v1::SignedStatement& second = *message.mutable_update()->add_statements();
      second = testing::signed_prevote(offender, test_chain_id, height, "another block");
      second.set_producer(*place);
    }
    return true;
  };
  ASSERT_TRUE(cluster.run_until([&] { return contracts::tables::next_producers.get(state()).producers_size() == 3; }));
  cluster.filter = {};
  ASSERT_TRUE(cluster.reach(60));
  EXPECT_FALSE(produces(offender));
  EXPECT_EQ(contracts::tables::accounts.get(state(), offender.address()).producer().amount(),
            Amount::tokens(9'000).units);
  EXPECT_EQ(std::ranges::count_if(cluster[1].store.blocks,
                                  [](const CommittedBlock& committed) {
                                    return committed.block.header.evidence_root() != merkle::root({}).view();
                                  }),
            1);
}

TEST_F(ChangingProducers, LoseOneThatStaysAwayAndKeepOneThatOnlySigns) {
  change([](v1::Parameters& parameters) {
    parameters.set_producer_bond(1);
    parameters.set_absence_blocks(100);
  });
  // With so little power, producer 1 never builds.
  unbond(1, Amount{1});
  unbond(3, Amount::tokens(5'000));
  cluster.crash(3);
  ASSERT_TRUE(cluster.reach(260));
  EXPECT_FALSE(produces(producer_key(3)));
  EXPECT_TRUE(produces(producer_key(1)));
}

TEST_F(ChangingProducers, CannotReopenAReplayByShorteningTheLifetime) {
  const v1::Transaction payment = sign_payment({.user = 2, .expiry = 150});
  ASSERT_TRUE(cluster.submit(0, payment).verdict);
  ASSERT_TRUE(cluster.reach(height() + 3));
  change([](v1::Parameters& parameters) { parameters.set_transaction_lifetime(20); });
  change([](v1::Parameters& parameters) { parameters.set_transaction_lifetime(15); });
  ASSERT_TRUE(cluster.reach(140));
  restart(1);
  for (const size_t member : {0, 1}) {
    const Verdict verdict = cluster.submit(member, payment).verdict;
    ASSERT_FALSE(verdict);
    EXPECT_EQ(verdict.error().code, Code::replayed);
  }
}

TEST_F(ChangingProducers, KeepANewIntervalAndALongerLifetimeAtOnce) {
  change([](v1::Parameters& parameters) {
    parameters.set_block_interval_ms(300);
    parameters.set_transaction_lifetime(400);
  });
  const uint64_t changed = height();
  const v1::Transaction payment = sign_payment({.user = 2, .expiry = 390});
  ASSERT_TRUE(cluster.submit(0, payment).verdict);
  ASSERT_TRUE(cluster.reach(changed + 220));
  const auto& blocks = cluster[0].store.blocks;
  EXPECT_GE(blocks.at(changed).block.header.time_ms(), blocks.at(changed - 1).block.header.time_ms() + 300);
  const Verdict verdict = cluster.submit(0, payment).verdict;
  ASSERT_FALSE(verdict);
  EXPECT_EQ(verdict.error().code, Code::replayed);
}

TEST_F(ChangingProducers, CommitExactlyTheUpgradeHeightLiveCatchingUpAndAfterRestarts) {
  cluster.crash(4);
  pass(testing::upgrade_motion(0, 30));
  ASSERT_TRUE(cluster.reach(30));
  for (size_t member = 0; member < 4; ++member) restart(member);
  cluster.start(4);
  cluster.run_for(std::chrono::seconds(20));
  for (size_t member = 0; member < 5; ++member) EXPECT_EQ(cluster[member].store.height().value, 30U);
  const Verdict verdict = cluster.submit(4, sign_payment({})).verdict;
  ASSERT_FALSE(verdict);
  EXPECT_TRUE(verdict.error().detail.contains("halted at height 30"));
}

}  // namespace
}  // namespace crosscheck::node
