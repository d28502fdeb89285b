#include <gtest/gtest.h>

#include "contracts/views.h"
#include "tests/replica/cluster.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;

std::multiset<TransactionId> included(const MemoryStore& store) {
  std::multiset<TransactionId> ids;
  for (const CommittedBlock& committed : store.blocks) {
    for (const SharedTransaction& transaction : committed.block.transactions) ids.insert(transaction->id());
  }
  return ids;
}

std::multiset<TransactionId> submit_payments(Cluster& cluster, size_t count, const std::vector<size_t>& members) {
  std::multiset<TransactionId> ids;
  while (ids.size() < count) {
    const Terms terms{.user = ids.size() % 8, .nonce = cluster.below(UINT32_MAX)};
    const SubmitResult result = cluster.submit(members.at(ids.size() % members.size()), sign_payment(terms));
    EXPECT_TRUE(result.verdict);
    ids.insert(result.id);
  }
  return ids;
}

/// Lets everything through but the precommits, so that producers lock and nothing is decided.
bool without_precommits(size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
  if (!message.has_update()) return true;
  auto& statements = *message.mutable_update()->mutable_statements();
  const auto precommits = std::ranges::remove(statements, 2U, &v1::SignedStatement::step);
  statements.erase(precommits.begin(), precommits.end());
  return true;
}

TEST(Replicas, KeepTheIntervalAndCheckEachSignatureOnce) {
  Cluster cluster(1);
  const auto ids = submit_payments(cluster, 200, {0, 1, 2, 3});
  ASSERT_TRUE(cluster.reach(20));
  EXPECT_LT(cluster.now(), 2100ms);
  for (size_t member = 0; member < 4; ++member) {
    EXPECT_EQ(included(cluster[member].store), ids);
    EXPECT_EQ(cluster[member].transactions_checked, ids.size());
    EXPECT_EQ(cluster[member].replica->status().mempool_transactions, 0);
  }
  EXPECT_GE(cluster[0].store.blocks.at(19).block.header.time_ms(), test_genesis_ms + 2000);
  EXPECT_EQ(cluster.disconnections, std::vector<std::string>{});
}

TEST(Replicas, RefuseBadTransactionsWithoutCondemningTheirIds) {
  Cluster cluster(1);
  const v1::Transaction good = sign_payment({});
  const auto refusal = [&](const Bytes& body, const Bytes& signature) {
    v1::Transaction wire;
    wire.set_body(body);
    wire.set_signature(signature);
    return cluster.submit(0, wire).verdict.error().code;
  };
  EXPECT_EQ(refusal(good.body(), sign_payment({.nonce = 1}).signature()), Code::bad_signature);
  EXPECT_EQ(refusal("junk", good.signature()), Code::malformed);
  EXPECT_EQ(refusal(Bytes(max_transaction_bytes, 'x'), good.signature()), Code::oversized);
  EXPECT_TRUE(cluster.submit(0, good).verdict);
  EXPECT_TRUE(cluster.submit(0, good).verdict);
  ASSERT_TRUE(cluster.reach(5));
  cluster.crash(1);
  cluster.start(1);
  EXPECT_EQ(cluster.submit(1, good).verdict.error().code, Code::replayed);
  EXPECT_EQ(included(cluster[1].store).size(), 1);
}

TEST(Replicas, FetchTheBodiesThatGossipNeverBrought) {
  Cluster cluster(2);
  cluster.filter = [](size_t, size_t, v1::PeerMessage& message) {
    return !message.has_announcement() && !message.has_final_block();
  };
  const auto ids = submit_payments(cluster, 20, {0, 1});
  ASSERT_TRUE(cluster.reach(12));
  EXPECT_EQ(included(cluster[3].store), ids);
}

TEST(Replicas, AgreeAlongALineAndServeAFollowerAtItsEnd) {
  Cluster cluster(3, 5, [](size_t one, size_t other) { return one + 1 == other || other + 1 == one; });
  const auto ids = submit_payments(cluster, 10, {4});
  ASSERT_TRUE(cluster.reach(15));
  EXPECT_EQ(included(cluster[0].store), ids);
  EXPECT_EQ(included(cluster[4].store), ids);
}

TEST(Replicas, KeepPaceWithOneDeadWhichThenCatchesUpAndProducesAgain) {
  Cluster cluster(4);
  ASSERT_TRUE(cluster.reach(3));
  cluster.crash(3);
  const auto ids = submit_payments(cluster, 30, {0, 1, 2});
  ASSERT_TRUE(cluster.reach(20));
  const p2p::Time start = cluster.now();
  ASSERT_TRUE(cluster.reach(60));
  EXPECT_LT(cluster.now() - start, 40 * 130ms);

  cluster.start(3);
  EXPECT_TRUE(cluster.run_until([&] { return cluster[3].replica->status().catching_up; }));
  ASSERT_TRUE(cluster.reach(80));
  EXPECT_FALSE(cluster[3].replica->status().catching_up);
  EXPECT_EQ(included(cluster[3].store), ids);
  cluster.crash(0);
  EXPECT_TRUE(cluster.reach(90));
}

TEST(Replicas, HaltWithTwoDeadAndGoOnWhenOneReturns) {
  Cluster cluster(5);
  ASSERT_TRUE(cluster.reach(3));
  cluster.crash(0);
  cluster.crash(1);
  cluster.run_for(20s);
  EXPECT_LE(cluster.height(), 4);
  cluster.start(1);
  EXPECT_TRUE(cluster.reach(10));
}

TEST(Replicas, CatchUpDespiteAPeerThatLiesAboutItsHeight) {
  Cluster cluster(6, 5);
  cluster.crash(4);
  ASSERT_TRUE(cluster.reach(30));
  cluster.filter = [](size_t from, size_t to, v1::PeerMessage& message) {
    if (to != 4) return true;
    if (from == 0 && message.has_update()) message.mutable_update()->set_height(1'000'000);
    return from < 2 && (from == 1 || !message.has_final_block());
  };
  cluster.start(4);
  EXPECT_TRUE(cluster.run_until([&] { return cluster[4].store.height().value == cluster.height(); }, 5s));
  EXPECT_TRUE(cluster.run_until([&] { return !cluster[4].replica->status().catching_up; }, 3s));
}

TEST(Replicas, DropAPeerWhoseFinalBlockDoesNotMatchItsCertificate) {
  Cluster cluster(7, 5);
  cluster.crash(4);
  ASSERT_TRUE(cluster.reach(10));
  int spoilt = 0;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    if (!message.has_final_block() || spoilt == 2) return true;
    v1::Block block;
    block.ParseFromString(message.final_block().block());
    if (++spoilt == 1) {
      *block.add_transactions() = sign_payment({});
    } else {
      block.mutable_header()->set_time_ms(1);
    }
    message.mutable_final_block()->set_block(block.SerializeAsString());
    return true;
  };
  cluster.start(4);
  ASSERT_TRUE(cluster.reach(12));
  EXPECT_EQ(cluster.disconnections, (std::vector<std::string>{"it sent a block that does not match its header",
                                                              "the certificate is for another block"}));
}

TEST(Replicas, CommitTheirLockedBlockAfterAllCrashWithTornLogs) {
  Cluster cluster(9);
  ASSERT_TRUE(cluster.reach(2));
  cluster.filter = without_precommits;
  cluster.run_for(1s);
  const Height height{cluster.height() + 1};
  const auto lock = cluster[0].signer.value().standing(height).value().lock.value();
  for (size_t member = 0; member < 4; ++member) cluster.crash(member);
  // One log stays whole; without it nobody would hold the block.
  for (size_t member = 1; member < 4; ++member) cluster[member].log.opened().resize(member * 40);
  cluster.filter = {};
  for (size_t member = 0; member < 4; ++member) cluster.start(member);
  ASSERT_TRUE(cluster.reach(height.value + 2));
  EXPECT_EQ(cluster[3].store.blocks.at(height.value - 1).hash, lock.value);
}

TEST(Replicas, SignNothingOnADamagedLogUntilTheNextHeight) {
  Cluster cluster(10);
  ASSERT_TRUE(cluster.reach(2));
  cluster.crash(0);
  cluster.crash(1);
  cluster.run_for(1s);
  const uint64_t stalled = cluster.height();
  Bytes& log = cluster[1].log.opened();
  log += log;
  log.front() ^= 1;
  cluster.start(1);
  cluster.run_for(10s);
  EXPECT_EQ(cluster.height(), stalled);
  cluster.start(0);
  ASSERT_TRUE(cluster.reach(stalled + 1));
  cluster.crash(0);
  EXPECT_TRUE(cluster.reach(stalled + 5));
}

TEST(Replicas, StopSigningWhenRestoredFromAnOldBackup) {
  Cluster cluster(11);
  ASSERT_TRUE(cluster.reach(2));
  const testing::MemoryFile old_record = cluster[0].signing_record;
  const MemoryStore old_store = cluster[0].store;
  ASSERT_TRUE(cluster.reach(15));
  cluster.crash(0);
  cluster[0].signing_record = old_record;
  cluster[0].store = old_store;
  cluster.start(0);
  ASSERT_TRUE(cluster.reach(25));
  EXPECT_TRUE(cluster[0].signer.value().halted());
}

TEST(Replicas, StopOnADiskFaultAndResume) {
  Cluster cluster(12);
  ASSERT_TRUE(cluster.reach(2));
  cluster[0].log.full = true;
  EXPECT_THROW(cluster.reach(10), std::runtime_error);
  cluster.crash(0);
  cluster[0].log.full = false;
  cluster.start(0);
  EXPECT_TRUE(cluster.reach(10));
  EXPECT_EQ(cluster.disconnections, std::vector<std::string>{});
}

TEST(Replicas, CatchUpDespiteALiarThatKeepsReconnecting) {
  Cluster cluster(13, 6, [](size_t one, size_t other) { return std::max(one, other) < 4 || one + other == 4; });
  cluster.crash(4);
  ASSERT_TRUE(cluster.run_until([&] { return cluster.height() == 30; }));
  bool first_answer = true;
  cluster.filter = [&](size_t from, size_t to, v1::PeerMessage& message) {
    if (to != 4) return from != 4 || to != 5;
    if (from == 5 && message.has_update()) message.mutable_update()->set_height(1'000'000);
    // The honest peer times out once.
    return !message.has_final_block() || !std::exchange(first_answer, false);
  };
  cluster.start(4);
  cluster.run_for(100ms);
  for (int turn = 0; turn < 4; ++turn) {
    cluster.mesh.isolate(5);
    cluster.mesh.link(4, 5);
    cluster.run_for(1500ms);
  }
  EXPECT_GT(cluster[4].store.height().value, 30);
}

TEST(Replicas, CatchUpWithoutARoundTripForEachBlock) {
  Cluster cluster(14, 5);
  cluster.crash(4);
  ASSERT_TRUE(cluster.reach(100));
  for (size_t member = 1; member < 4; ++member) cluster.crash(member);
  cluster.mesh.weather.max_delay = 200ms;
  cluster.start(4);
  EXPECT_TRUE(cluster.run_until([&] { return cluster[4].store.height().value >= 100; }, 5s));
}

TEST(Replicas, DropAPeerWhoseEarlyAnswerIsFalse) {
  Cluster cluster(15, 5);
  cluster.crash(4);
  ASSERT_TRUE(cluster.reach(30));
  bool spoilt = false;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    if (message.final_block().certificate().height() == 20 && !std::exchange(spoilt, true)) {
      message.mutable_final_block()->mutable_certificate()->set_round(7);
    }
    return true;
  };
  cluster.start(4);
  ASSERT_TRUE(cluster.reach(32));
  EXPECT_EQ(cluster.disconnections, std::vector<std::string>{"a statement has a bad signature"});
}

TEST(Replicas, AnswerAFloodOfRequestsOnlyUpToTheAllowance) {
  constexpr size_t most = p2p::Allowance::bytes_per_second / p2p::Allowance::answer_overhead_bytes;
  Cluster cluster(16);
  ASSERT_TRUE(cluster.reach(2));
  size_t answers = 0;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    answers += message.has_final_block() ? 1 : 0;
    return !message.has_final_block();
  };
  v1::PeerMessage request;
  request.mutable_final_block_request()->set_height(1);
  const auto ask = [&](size_t from) {
    cluster[0].replica->receive(cluster.mesh.link_between(0, from).value(), request.SerializeAsString());
  };
  for (size_t asked = 0; asked < 2 * most; ++asked) ask(1);
  EXPECT_GT(answers, most / 2);
  EXPECT_LE(answers, most);
  answers = 0;
  ask(2);
  cluster.run_for(10ms);
  ask(1);
  EXPECT_EQ(answers, 2);
}

TEST(Replicas, StopCheckingAFloodOfStatementsThatCountForNothing) {
  Cluster cluster(21);
  const consensus::Statement far_ahead{Height{1}, 1000, consensus::Step::prevote};
  const auto producers = consensus::ProducerSet::from(contracts::producers_of(cluster[0].store.state())).value();
  const consensus::Signed useless{far_ahead, producers.find(producer_key(1).address()).value(),
                                  producer_key(1).sign(far_ahead.digest(test_chain_id))};
  v1::PeerMessage flood;
  for (int count = 0; count < 1000; ++count) *flood.mutable_update()->add_statements() = useless.encode();
  // Only a check would notice this one.
  flood.mutable_update()->mutable_statements(999)->set_round(1001);
  cluster[0].replica->receive(cluster.mesh.link_between(0, 1).value(), flood.SerializeAsString());
  EXPECT_TRUE(cluster.disconnections.empty());
  cluster.crash(2);
  EXPECT_TRUE(cluster.reach(3));
}

TEST(Replicas, DropAPeerWhoseMessageWouldSwellInMemory) {
  Cluster cluster(17);
  v1::PeerMessage message;
  const v1::Transaction smallest = sign_message({}, {.fee = 0, .expiry = 1});
  for (int count = 0; count < 30'000; ++count) *message.mutable_bodies()->add_transactions() = smallest;
  cluster[0].replica->receive(cluster.mesh.link_between(0, 1).value(), message.SerializeAsString());
  EXPECT_TRUE(cluster.disconnections.empty());
  for (v1::Transaction& transaction : *message.mutable_bodies()->mutable_transactions()) transaction.Clear();
  cluster[0].replica->receive(cluster.mesh.link_between(0, 1).value(), message.SerializeAsString());
  EXPECT_EQ(cluster.disconnections.size(), 1);
}

TEST(Replicas, ReportWhatTheyEvictButNotWhatABlockTakes) {
  Cluster cluster(18, test_genesis(1), {{.key = 0, .mempool = {.transactions = 1}}});
  const SubmitResult cheap = cluster.submit(0, sign_payment({}));
  ASSERT_TRUE(cheap.verdict);
  std::vector<SubmitResult> results;
  cluster[0].replica->submit({sign_payment({.fee = 2 * test_fee}), sign_payment({.fee = 3 * test_fee})},
                             [&](std::vector<SubmitResult> given) { results = std::move(given); });
  ASSERT_TRUE(cluster.reach(2));
  EXPECT_EQ(results.at(0).verdict.error().code, Code::busy);
  EXPECT_EQ(included(cluster[0].store), std::multiset{results.at(1).id});
  EXPECT_EQ(cluster[0].dropped, (std::vector{cheap.id, results.at(0).id}));
}

TEST(Replicas, SyncTheRecordThatAKilledRunLeftBeforeSigningByIt) {
  Cluster cluster(19);
  ASSERT_TRUE(cluster.reach(2));
  const testing::MemoryFile& record = cluster[0].signing_record;
  cluster[0].syncs_before_crash = 0;
  ASSERT_TRUE(cluster.run_until([&] { return !cluster[0].replica; }));
  ASSERT_NE(record.synced, record.contents);
  cluster.start(0);
  EXPECT_EQ(record.synced, record.contents);
}

Hash run_stormy_chain(uint64_t seed) {
  Cluster cluster(seed);
  cluster.mesh.weather.loss_percent = 20;
  std::multiset<TransactionId> ids;
  for (int storm = 0; storm < 6; ++storm) {
    // Member 3 never crashes, so what it accepted is never lost.
    ids.merge(submit_payments(cluster, 4, {3}));
    const size_t first = cluster.below(3);
    const size_t last = first + cluster.below(3 - first);
    cluster.run_for(p2p::Time{cluster.below(500)});
    for (size_t member = first; member <= last; ++member) cluster.crash(member);
    cluster.run_for(p2p::Time{cluster.below(1500)});
    for (size_t member = first; member <= last; ++member) cluster.start(member);
    EXPECT_TRUE(cluster.reach(cluster.height() + 1));
  }
  cluster.mesh.weather.loss_percent = 0;
  const uint64_t end = cluster.height() + 12;
  EXPECT_TRUE(cluster.reach(end));
  for (size_t member = 0; member < 4; ++member) {
    EXPECT_EQ(included(cluster[member].store), ids);
    EXPECT_FALSE(cluster[member].signer.value().halted());
  }
  EXPECT_EQ(cluster.disconnections, std::vector<std::string>{});
  return cluster[0].store.state_root();
}

TEST(Replicas, AgreeThroughLossAndCrashes) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    run_stormy_chain(seed);
  }
}

TEST(Replicas, RepeatTheirHistoryFromASeed) { EXPECT_EQ(run_stormy_chain(100), run_stormy_chain(100)); }

}  // namespace
}  // namespace crosscheck::node
