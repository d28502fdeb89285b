#include "p2p/gossip.h"

#include <gtest/gtest.h>

#include <set>

#include "core/transaction.h"

namespace crosscheck::p2p {
namespace {

class Gossiping : public ::testing::Test {
 protected:
  static constexpr PeerId ann{1};
  static constexpr PeerId bob{2};
  static constexpr Height here{5};

  static std::vector<TransactionId> ids(int first, int last) {
    std::vector<TransactionId> list;
    for (int number = first; number < last; ++number) list.push_back(transaction_id(std::to_string(number)));
    return list;
  }

  Gossip::Request only_request(Time now = {}, Height height = here) {
    const auto requests = gossip.poll(now, height);
    EXPECT_EQ(requests.size(), 1);
    return requests.empty() ? Gossip::Request{} : requests.front();
  }

  void deliver(const Gossip::Request& request, size_t covered) {
    ASSERT_TRUE(gossip.answered(request.peer, request.number, covered));
    held.insert(request.ids.begin(), request.ids.begin() + static_cast<ptrdiff_t>(covered));
    gossip.settle(request.number);
  }

  std::set<TransactionId> held;
  Gossip gossip{{.queued_ids = 10, .open_requests = 2, .ids_per_request = 3, .timeout = Time{100}},
                [this](const TransactionId& id) { return held.contains(id); }};
};

TEST_F(Gossiping, AsksOnePeerOnceAndNeverForWhatIsHeld) {
  held.insert(ids(0, 1).front());
  gossip.announced(ann, here, ids(0, 3));
  gossip.announced(bob, here, ids(0, 3));
  const auto request = only_request();
  EXPECT_EQ(request.ids, ids(1, 3));
  deliver(request, 2);
  EXPECT_TRUE(gossip.poll(Time{1000}, here).empty());
}

TEST_F(Gossiping, ASilentPeerCostsOneTimeout) {
  gossip.announced(ann, here, ids(0, 2));
  gossip.announced(bob, here, ids(0, 2));
  const auto first = only_request();
  EXPECT_TRUE(gossip.poll(Time{99}, here).empty());
  const auto second = only_request(Time{100});
  EXPECT_EQ(second.peer, bob);
  EXPECT_EQ(second.ids, first.ids);
  EXPECT_FALSE(gossip.answered(first.peer, first.number, 2));
}

TEST_F(Gossiping, AUselessAnswerDoesNotCondemnTheId) {
  gossip.announced(ann, here, ids(0, 1));
  gossip.announced(bob, here, ids(0, 1));
  for (const PeerId expected : {ann, bob}) {
    const auto request = only_request();
    EXPECT_EQ(request.peer, expected);
    ASSERT_TRUE(gossip.answered(request.peer, request.number, 1));
    gossip.settle(request.number);
  }
  EXPECT_TRUE(gossip.poll({}, here).empty());
  gossip.announced(ann, here, ids(0, 1));
  EXPECT_EQ(only_request().ids, ids(0, 1));
}

TEST_F(Gossiping, ALostPeerIsReplacedAtOnce) {
  gossip.announced(ann, here, ids(0, 1));
  gossip.announced(bob, here, ids(0, 1));
  EXPECT_FALSE(gossip.answered(bob, only_request().number, 1));
  gossip.peer_down(ann);
  EXPECT_EQ(only_request().peer, bob);
}

TEST_F(Gossiping, AsksAgainForWhatAnAnswerHadNoRoomFor) {
  gossip.announced(ann, here, ids(0, 3));
  deliver(only_request(), 1);
  EXPECT_EQ(only_request().ids, ids(1, 3));
}

TEST_F(Gossiping, WaitsUntilItHasTheAnnouncersHeight) {
  gossip.announced(ann, here + 1, ids(0, 1));
  EXPECT_TRUE(gossip.poll({}, here).empty());
  EXPECT_EQ(only_request({}, here + 1).ids, ids(0, 1));
}

TEST_F(Gossiping, BoundsWhatOnePeerCanQueueAndHaveOpen) {
  gossip.announced(ann, here, ids(0, 1000));
  for (auto open = gossip.poll({}, here); !open.empty(); open = gossip.poll({}, here)) {
    EXPECT_LE(open.size(), 2);
    EXPECT_TRUE(gossip.poll({}, here).empty());
    for (const auto& request : open) deliver(request, request.ids.size());
  }
  EXPECT_EQ(held.size(), 10);
}

TEST(GossipMemory, StaysBoundedWhenAPeerAnswersAndReconnects) {
  Gossip gossip({.unsettled_answers = 3}, [](const TransactionId&) { return false; });
  std::vector<uint64_t> answered;
  for (uint8_t call = 1; call <= 10; ++call) {
    const PeerId peer{call};
    gossip.announced(peer, {}, std::array{TransactionId{{call}}});
    for (const Gossip::Request& request : gossip.poll({}, {})) {
      if (gossip.answered(peer, request.number, 1)) answered.push_back(request.number);
    }
    if (call < 10) gossip.peer_down(peer);
  }
  ASSERT_EQ(answered.size(), 3);
  gossip.settle(answered.front());
  EXPECT_EQ(gossip.poll({}, {}).size(), 1);
}

}  // namespace
}  // namespace crosscheck::p2p
