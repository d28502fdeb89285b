#include "node/exchange/fetch_planner.h"

#include <gtest/gtest.h>

#include <fmt/ranges.h>

namespace crosscheck::node {
namespace {

class FetchPlanning : public ::testing::Test {
 protected:
  static constexpr p2p::PeerId first{1};
  static constexpr p2p::PeerId second{2};

  void offer(p2p::PeerId peer, std::string_view keys) {
    for (const char key : keys) planner_.offered(peer, {&key, 1});
  }

  /// "1:ab 2:c" asks peer 1 for the keys a and b, and peer 2 for c.
  std::string plan(p2p::Time now = {}) {
    planner_.expire(now);
    std::vector<std::string> requests;
    for (const auto& [peer, keys] : planner_.plan(now)) {
      requests.push_back(fmt::format("{}:{}", static_cast<uint64_t>(peer), fmt::join(keys, "")));
    }
    return fmt::to_string(fmt::join(requests, " "));
  }

  FetchPlanner planner_{2};
};

TEST_F(FetchPlanning, AsksForEachKeyOnceAndWithinTheWindow) {
  offer(first, "abcde");
  offer(second, "abcde");
  EXPECT_EQ(plan(), "1:ab 2:cd");
  EXPECT_EQ(plan(), "");
  planner_.answered(second, "c");
  planner_.forget("c");
  EXPECT_EQ(plan(), "2:e");
}

TEST_F(FetchPlanning, TurnsFromASilentPeerAndGivesItNoMore) {
  offer(first, "ab");
  offer(second, "ab");
  EXPECT_EQ(plan(), "1:ab");
  EXPECT_EQ(plan(FetchPlanner::patience - p2p::Time{1}), "");
  EXPECT_EQ(plan(FetchPlanner::patience), "2:ab");
  planner_.forget("a");
  offer(first, "c");
  EXPECT_EQ(plan(FetchPlanner::patience), "");
  EXPECT_EQ(plan(FetchPlanner::give_up), "1:c");
}

TEST_F(FetchPlanning, AnEmptyAnswerPassesTheKeyOnHoweverOftenItIsOffered) {
  offer(first, "a");
  offer(second, "a");
  EXPECT_EQ(plan(), "1:a");
  planner_.answered(first, "a");
  offer(first, "a");
  EXPECT_EQ(plan(), "2:a");
}

TEST_F(FetchPlanning, ALostPeersKeysPassOnAtOnce) {
  offer(first, "a");
  offer(second, "a");
  EXPECT_EQ(plan(), "1:a");
  planner_.peer_down(first);
  EXPECT_EQ(plan(), "2:a");
}

TEST_F(FetchPlanning, KeepsABoundedNumberOfOffers) {
  FetchPlanner planner(SIZE_MAX);
  for (size_t key = 0; key < FetchPlanner::max_offers_per_peer + 5; ++key) planner.offered(first, std::to_string(key));
  EXPECT_EQ(planner.plan({}).at(0).keys.size(), FetchPlanner::max_offers_per_peer);
}

}  // namespace
}  // namespace crosscheck::node
