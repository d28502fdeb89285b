#include <gtest/gtest.h>

#include "tests/replica/cluster.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;

size_t transactions_in(const MemoryStore& store) {
  size_t count = 0;
  for (const CommittedBlock& committed : store.blocks) count += committed.block.transactions.size();
  return count;
}

/// Member 4 follows, and its only peer is member 0.
bool with_one_way_out(size_t one, size_t other) { return std::max(one, other) < 4 || one + other == 4; }

TEST(Flooding, BringsABodyToEachOfTenNodesAtMostTwiceOnAverage) {
  constexpr size_t nodes = 10;
  constexpr size_t payments = 300;
  Cluster cluster(1, nodes);
  cluster.mesh.weather.max_delay = 50ms;
  size_t bodies = 0;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, const v1::PeerMessage& message) {
    v1::Block block;
    EXPECT_TRUE(block.ParseFromString(message.final_block().block()));
    bodies +=
        message.gossip_answer().transactions_size() + message.bodies().transactions_size() + block.transactions_size();
    return true;
  };
  for (size_t number = 0; number < payments; ++number) {
    ASSERT_TRUE(cluster.submit(number % nodes, sign_payment({.user = number % 8, .nonce = number})).verdict);
  }
  cluster.run_for(5s);
  for (size_t member = 0; member < nodes; ++member) ASSERT_EQ(transactions_in(cluster[member].store), payments);
  const double arrivals = static_cast<double>(bodies) / (payments * (nodes - 1));
  RecordProperty("arrivals", std::to_string(arrivals));
  EXPECT_GE(arrivals, 1);
  EXPECT_LE(arrivals, 2);
}

TEST(Flooding, StrandsNoTransactionWhoseAnnouncementWasLost) {
  Cluster cluster(2, 5, with_one_way_out);
  cluster.filter = [](size_t /*from*/, size_t /*to*/, const v1::PeerMessage& sent) { return !sent.has_announcement(); };
  ASSERT_TRUE(cluster.reach(1));
  ASSERT_TRUE(cluster.submit(4, sign_payment({})).verdict);
  cluster.run_for(5s);
  ASSERT_EQ(transactions_in(cluster[0].store), 0);
  cluster.filter = nullptr;
  cluster.run_for(5s);
  EXPECT_EQ(transactions_in(cluster[0].store), 1);
}

TEST(Flooding, BlamesThePeerThatPassesOnAForgeryAndTakesTheRealOneFromAnother) {
  Cluster cluster(3, 5);
  cluster.filter = [](size_t from, size_t to, v1::PeerMessage& message) {
    if (from == 4 && to == 0 && message.gossip_answer().transactions_size() > 0) {
      message.mutable_gossip_answer()->mutable_transactions(0)->mutable_signature()->back() ^= 1;
    }
    return true;
  };
  ASSERT_TRUE(cluster.reach(1));
  ASSERT_TRUE(cluster.submit(4, sign_payment({})).verdict);
  cluster.run_for(1s);
  EXPECT_EQ(cluster.disconnections,
            std::vector<std::string>{"it passed on a transaction that is malformed or wrongly signed"});
  EXPECT_EQ(transactions_in(cluster[0].store), 1);
}

TEST(Flooding, OfGossipRequestsIsAnsweredOnlyUpToTheAllowance) {
  constexpr size_t most = p2p::Allowance::bytes_per_second / p2p::Allowance::answer_overhead_bytes;
  Cluster cluster(4);
  ASSERT_TRUE(cluster.reach(1));
  size_t answers = 0;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, const v1::PeerMessage& message) {
    answers += message.has_gossip_answer() ? 1 : 0;
    return false;
  };
  v1::PeerMessage request;
  request.mutable_gossip_request()->set_ids(Hash{}.str());
  const p2p::PeerId link = cluster.mesh.link_between(0, 1).value();
  for (size_t asked = 0; asked < 2 * most; ++asked) cluster[0].replica->receive(link, request.SerializeAsString());
  EXPECT_GT(answers, most / 2);
  EXPECT_LE(answers, most);
}

}  // namespace
}  // namespace crosscheck::node
