#include "node/replica/mempool.h"

#include <gtest/gtest.h>

#include "contracts/commitments.h"
#include "node/replica/assembly.h"
#include "node/replica/block_builder.h"
#include "tests/replica/test_chain.h"

namespace crosscheck::node {
namespace {

/// One producer's chain, moved on by hand.
class OneChain : public ::testing::Test {
 protected:
  Verdict add(const SharedTransaction& transaction) { return mempool.add(transaction, chain.admission()); }

  SharedTransaction add_payment(const Terms& terms, uint64_t units = 1) {
    SharedTransaction transaction = decoded(sign_payment(terms, units));
    EXPECT_TRUE(add(transaction));
    return transaction;
  }

  Code refusal(const Terms& terms) { return add(decoded(sign_payment(terms))).error().code; }

  Candidate build(Mempool& from) { return build_block(chain, from, producer_key(0), test_genesis_ms); }

  void commit(Candidate candidate) {
    v1::Certificate certificate;
    certificate.set_height(candidate.block.height().value);
    certificate.set_block_hash(candidate.hash.str());
    const consensus::Statement precommit{candidate.block.height(), 0, consensus::Step::precommit, candidate.hash};
    certificate.add_precommits()->set_signature(producer_key(0).sign(precommit.digest(test_chain_id)).str());
    mempool.committed(chain.commit(std::move(candidate), certificate)->block, chain.admission());
  }

  /// A block that another node built.
  void commit_block_of(const std::vector<SharedTransaction>& transactions) {
    Mempool other({});
    for (const SharedTransaction& transaction : transactions) ASSERT_TRUE(other.add(transaction, chain.admission()));
    commit(build(other));
  }

  void reach(uint64_t height) {
    while (chain.tip().height.value < height) commit_block_of({});
  }

  /// Takes the chain into the reveal stage, with a stake of user 0's to reveal.
  v1::Message reach_reveal() {
    v1::Message reveal;
    *reveal.mutable_reveal_stake() = contracts::stake_opening(user_key(0), test_chain_id, 1, Amount::tokens(1));
    v1::Message commitment;
    commitment.mutable_commit_stake()->set_cycle(1);
    commitment.mutable_commit_stake()->set_commitment(
        contracts::stake_commitment(test_chain_id, reveal.reveal_stake()).str());
    v1::Message funding;
    funding.mutable_send()->set_recipient(user_key(0).address().str());
    funding.mutable_send()->set_amount(500'000);
    commit_block_of({decoded(sign_message(commitment, {})), decoded(sign_message(funding, {.user = 8}))});
    reach(10);
    return reveal;
  }

  std::vector<SharedTransaction> waiting() const {
    std::vector<SharedTransaction> transactions;
    for (const SharedTransaction& transaction : mempool.in_order()) transactions.push_back(transaction);
    return transactions;
  }

  MemoryStore store{test_genesis(1)};
  Chain chain{store, test_genesis_ms};
  Mempool mempool{{.transactions = 3}};
};

using Mempools = OneChain;
using Blocks = OneChain;

TEST_F(Mempools, OrderByLaneThenFeeThenAge) {
  mempool = Mempool({});
  const v1::Message reveal = reach_reveal();
  const auto old = add_payment({.nonce = 1});
  const auto young = add_payment({.nonce = 2});
  const auto rich = add_payment({.nonce = 3, .fee = 9000});
  const auto urgent = decoded(sign_message(reveal, {.user = 1}));
  ASSERT_TRUE(add(urgent));
  ASSERT_TRUE(add(old));
  EXPECT_EQ(waiting(), (std::vector{urgent, rich, old, young}));
  EXPECT_EQ(build(mempool).block.transactions, waiting());
}

TEST_F(Mempools, NameTheCauseOfARefusal) {
  reach(2);
  EXPECT_EQ(refusal({.expiry = 2}), Code::expired);
  EXPECT_EQ(refusal({.expiry = 1000}), Code::expiry_too_far);
  EXPECT_EQ(refusal({.fee = 1}), Code::fee_too_low);
  EXPECT_EQ(refusal({.user = 77}), Code::unfunded);
  EXPECT_EQ(mempool.size(), 0);
}

TEST_F(Mempools, KeepASendersFeesWithinItsBalance) {
  add_payment({.nonce = 1, .fee = 600'000, .expiry = 1});
  EXPECT_EQ(refusal({.nonce = 2, .fee = 600'000}), Code::unfunded);
  reach(1);
  EXPECT_EQ(mempool.size(), 0);
  add_payment({.nonce = 2, .fee = 600'000});
}

TEST_F(Mempools, WhenFullEvictOnlyForABetterFee) {
  const auto first = add_payment({.nonce = 1});
  const auto second = add_payment({.nonce = 2});
  add_payment({.nonce = 3});
  EXPECT_EQ(refusal({.nonce = 4}), Code::busy);
  const auto rich = add_payment({.nonce = 5, .fee = 2 * test_fee});
  EXPECT_EQ(waiting(), (std::vector{rich, first, second}));

  mempool = Mempool({.bytes = first->size_bytes() + 1});
  ASSERT_TRUE(add(first));
  EXPECT_EQ(add(second).error().code, Code::busy);
}

TEST_F(Mempools, HoldOneTransactionForASlot) {
  const v1::Message reveal = reach_reveal();
  ASSERT_TRUE(add(decoded(sign_message(reveal, {.user = 1}))));
  EXPECT_EQ(add(decoded(sign_message(reveal, {.user = 2}))).error().code, Code::already_done);
  const auto richer = decoded(sign_message(reveal, {.user = 3, .fee = 2 * test_fee}));
  ASSERT_TRUE(add(richer));
  EXPECT_EQ(waiting(), std::vector{richer});
  commit_block_of({decoded(sign_message(reveal, {.user = 4}))});
  EXPECT_EQ(mempool.size(), 0);
}

TEST_F(Mempools, DropAPriorityTransactionWhenItsStageEnds) {
  const auto late = decoded(sign_message(reach_reveal(), {.user = 1}));
  ASSERT_TRUE(add(late));
  const auto ordinary = add_payment({});
  reach(12);
  EXPECT_EQ(mempool.size(), 2);
  reach(17);
  EXPECT_EQ(waiting(), std::vector{ordinary});
  EXPECT_FALSE(add(late));
}

TEST_F(Blocks, SkipAndDropWhatCanNoLongerPay) {
  add_payment({.nonce = 1});
  const auto other = add_payment({.user = 1});
  commit_block_of({decoded(sign_payment({.nonce = 2}, Amount::tokens(1).units - test_fee))});
  EXPECT_EQ(build(mempool).block.transactions, std::vector{other});
  EXPECT_EQ(waiting(), std::vector{other});
}

TEST_F(Blocks, StopAtTheSizeLimitAndAreInvalidPastIt) {
  mempool = Mempool({});
  const size_t fitting = chain.parameters().max_block_bytes() / add_payment({})->size_bytes();
  for (uint64_t nonce = 1; nonce <= fitting; ++nonce) add_payment({.user = nonce % 8, .nonce = nonce});
  Block block = build(mempool).block;
  EXPECT_EQ(block.transactions.size(), fitting);
  EXPECT_TRUE(chain.execute(block));
  block.transactions.push_back(waiting().back());
  EXPECT_EQ(chain.execute(block).error().code, Code::oversized);
}

TEST_F(Blocks, RunToTheBuildersResultAndNeedItsBeacon) {
  add_payment({});
  const Candidate built = build(mempool);
  const Candidate checked = chain.execute(built.block).value();
  EXPECT_EQ(checked.hash, built.hash);
  MemoryStore twin(test_genesis(1));
  EXPECT_EQ(twin.commit({}, checked.outcome.changes), store.commit({}, built.outcome.changes));
  for (const auto field : {&v1::Header::mutable_beacon, &v1::Header::mutable_beacon_secret}) {
    MemoryStore fresh(test_genesis(1));
    Block spoilt = built.block;
    (spoilt.header.*field)()->front() ^= 1;
    EXPECT_FALSE(Chain(fresh, test_genesis_ms).execute(spoilt));
  }
}

TEST_F(Blocks, ThatReplayAreInvalidForAWholeLifetimeAcrossRestarts) {
  const auto payment = add_payment({});
  Block twice = build(mempool).block;
  twice.transactions.push_back(payment);
  EXPECT_EQ(chain.execute(twice).error().code, Code::replayed);

  commit(build(mempool));
  for (const auto& [height, code] : {std::pair{1, Code::replayed}, {199, Code::replayed}, {201, Code::expired}}) {
    reach(height);
    Block again = build(mempool).block;
    again.transactions.push_back(payment);
    EXPECT_EQ(chain.execute(again).error().code, code);
    EXPECT_EQ(Chain(store, test_genesis_ms).execute(again).error().code, code);
  }
}

TEST_F(Blocks, AssembleOnlyWithTheSignaturesThatTheyName) {
  const auto shared = add_payment({.nonce = 1});
  const auto named = add_payment({.nonce = 2});
  const Block block = build(mempool).block;
  v1::Transaction resigned = named->wire();
  resigned.set_signature(Bytes(Signature::size, 's'));
  Mempool other({});
  ASSERT_TRUE(other.add(shared, chain.admission()));
  ASSERT_TRUE(other.add(decoded(resigned), chain.admission()));

  v1::BlockOutline outline = outline_message(block).outline();
  Assembly assembly = Assembly::start(outline, other).value();
  ASSERT_EQ(assembly.missing().size(), 1);
  assembly.offer(transaction_leaf_hash(named->id(), named->wire().signature()), named);
  ASSERT_TRUE(assembly.missing().empty());
  EXPECT_EQ(assembly.finish().encode(), block.encode());

  outline.mutable_leaves()->back() ^= 1;
  EXPECT_FALSE(Assembly::start(outline, other));
}

}  // namespace
}  // namespace crosscheck::node
