#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <sstream>

#include "tests/replica/cluster.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;

constexpr size_t newcomer = 4;
constexpr uint64_t paid_blocks = 60;

/// Four producers whose first blocks hold payments, and a member that has missed them all.
class CatchingUp : public ::testing::Test {
 protected:
  void SetUp() override {
    cluster.crash(newcomer);
    while (cluster.height() < paid_blocks) {
      ASSERT_TRUE(cluster.submit(0, sign_payment({.nonce = payments++})).verdict);
      ASSERT_TRUE(cluster.reach(cluster.height() + 1));
    }
    ASSERT_TRUE(cluster.reach(paid_blocks + 5));
  }

  bool catches_up(p2p::Time limit) {
    return cluster.run_until([&] { return cluster[newcomer].store.height().value >= paid_blocks + 5; }, limit);
  }

  Cluster cluster{21, 5};
  uint64_t payments = 0;
};

TEST_F(CatchingUp, SharesTheBlocksAmongPeersAndChecksEachSignatureOnce) {
  std::map<size_t, size_t> served;
  cluster.filter = [&](size_t from, size_t to, v1::PeerMessage& message) {
    if (to == newcomer && message.has_final_block()) ++served[from];
    return true;
  };
  cluster.start(newcomer);
  ASSERT_TRUE(catches_up(1s));
  for (size_t peer = 0; peer < newcomer; ++peer) EXPECT_GE(served[peer], 3) << peer;
  EXPECT_EQ(cluster[newcomer].transactions_checked, payments);
}

TEST_F(CatchingUp, ChecksLaterSignaturesWhileOneBlockIsLate) {
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    return message.final_block().certificate().height() != 10;
  };
  cluster.start(newcomer);
  cluster.run_for(240ms);
  EXPECT_EQ(cluster[newcomer].store.height(), Height{9});
  EXPECT_GE(cluster[newcomer].transactions_checked, payments - 2);
  cluster.filter = {};
  EXPECT_TRUE(catches_up(3s));
  EXPECT_EQ(cluster[newcomer].transactions_checked, payments);
}

TEST_F(CatchingUp, AsksPrunedPeersOnlyForWhatTheyHold) {
  for (size_t peer = 1; peer < newcomer; ++peer) cluster[peer].store.first_served = {40};
  size_t in_vain = 0;
  cluster.filter = [&](size_t /*from*/, size_t to, v1::PeerMessage& message) {
    if (to != 0 && message.has_final_block_request() && message.final_block_request().height() < 40) ++in_vain;
    return true;
  };
  cluster.start(newcomer);
  EXPECT_TRUE(catches_up(1s));
  // A peer's height may overtake its word on what it holds, once.
  EXPECT_LE(in_vain, 3);
  EXPECT_THAT(cluster.disconnections, ::testing::IsEmpty());
}

TEST_F(CatchingUp, TurnsToOthersWhenAPeerPrunesWhatItWasAskedFor) {
  cluster.start(newcomer);
  ASSERT_TRUE(cluster.run_until([&] { return cluster[newcomer].store.height().value >= 3; }));
  for (size_t peer = 1; peer < newcomer; ++peer) cluster[peer].store.first_served = {paid_blocks};
  EXPECT_TRUE(catches_up(1s));
  EXPECT_THAT(cluster.disconnections, ::testing::IsEmpty());
}

TEST_F(CatchingUp, ChecksNoTransactionOfABlockThatNoQuorumSigned) {
  cluster.filter = [&](size_t from, size_t /*to*/, v1::PeerMessage& message) {
    if (from == 0 || !message.has_final_block()) return true;
    v1::Block block;
    block.ParseFromString(message.final_block().block());
    block.mutable_header()->set_producers_hash(sha256("producers that are yet to come").str());
    const SharedTransaction forged = decoded(sign_payment({.user = 5, .nonce = block.header().height()}));
    block.clear_transactions();
    *block.add_transactions() = forged->wire();
    block.mutable_header()->set_transactions_root(transactions_root(std::span(&forged, 1)).str());
    message.mutable_final_block()->set_block(block.SerializeAsString());
    return true;
  };
  cluster.start(newcomer);
  ASSERT_TRUE(catches_up(2s));
  EXPECT_EQ(cluster[newcomer].transactions_checked, payments);
  EXPECT_THAT(cluster.disconnections, ::testing::SizeIs(3));
}

TEST_F(CatchingUp, KeepsRoomForTrueBlocksWhenLiarsSendHugeOnes) {
  // The chain waits for block 1, and the next two answers, which cannot be judged yet, are almost 64 MiB together.
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    const uint64_t height = message.final_block().certificate().height();
    if (height != 2 && height != 3) return height != 1;
    v1::Block junk;
    junk.add_transactions()->mutable_body()->resize(p2p::max_message_bytes(p2p::Channel::blocks) - 4096);
    message.mutable_final_block()->set_block(junk.SerializeAsString());
    return true;
  };
  cluster.start(newcomer);
  cluster.run_for(1s);
  EXPECT_GE(cluster[newcomer].transactions_checked, payments - 3);
  cluster.filter = {};
  EXPECT_TRUE(catches_up(5s));
}

TEST_F(CatchingUp, IsSentNoSecondCopyOfABlockThatIsStillOnItsWay) {
  size_t copies = 0;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    copies += message.final_block().certificate().height() == 1 ? 1 : 0;
    return true;
  };
  v1::PeerMessage request;
  request.mutable_final_block_request()->set_height(1);
  const auto ask = [&] {
    cluster[0].replica->receive(cluster.mesh.link_between(0, 1).value(), request.SerializeAsString());
  };
  ask();
  ask();
  EXPECT_EQ(copies, 1);
  cluster.run_for(20ms);
  ask();
  EXPECT_EQ(copies, 2);
}

TEST_F(CatchingUp, LogsItsProgressTowardsAHeightThatNoLoneLiarSets) {
  std::ostringstream log;
  const auto usual = spdlog::default_logger();
  const auto logger = std::make_shared<spdlog::logger>("test", std::make_shared<spdlog::sinks::ostream_sink_st>(log));
  logger->set_pattern("%v");
  spdlog::set_default_logger(logger);
  const p2p::Time held_until = cluster.now() + 3s;
  cluster.filter = [&](size_t from, size_t to, v1::PeerMessage& message) {
    if (from == 1 && to == newcomer && message.has_update()) message.mutable_update()->set_height(1'000'000);
    return message.final_block().certificate().height() != 30 || cluster.now() > held_until;
  };
  cluster.start(newcomer);
  EXPECT_TRUE(catches_up(10s));
  cluster.run_for(5s);
  spdlog::set_default_logger(usual);
  EXPECT_THAT(log.str(),
              ::testing::ContainsRegex(R"(syncing \[#+ +\]  [0-9]+%: block 30 of [0-9]{2,3}, about [0-9]+ s left)"));
  EXPECT_THAT(log.str(), ::testing::HasSubstr("#] 100%: block "));
}

TEST_F(CatchingUp, LosesLittleTimeToPeersThatWinTrustAndThenFallSilent) {
  std::map<size_t, size_t> served;
  cluster.filter = [&](size_t from, size_t /*to*/, v1::PeerMessage& message) {
    return from == 0 || !message.has_final_block() || ++served[from] <= 3;
  };
  cluster.start(newcomer);
  EXPECT_TRUE(catches_up(BlockSources::timeout));
}

}  // namespace
}  // namespace crosscheck::node
