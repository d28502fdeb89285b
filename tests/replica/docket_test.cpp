#include <gtest/gtest.h>

#include "contracts/tables.h"
#include "tests/replica/cluster.h"
#include "tests/support/producer_messages.h"

namespace crosscheck::node {

TEST(Docket, OutlivesEvidenceThatExpiresBeforeAnyBlockTakesIt) {
  constexpr size_t follower = 4;
  Cluster cluster(1, 5);
  ASSERT_TRUE(cluster.reach(3));
  const uint64_t expiry = cluster[follower].store.height().value + 3;
  cluster.filter = [&](size_t /*from*/, size_t /*to*/, v1::PeerMessage& message) {
    return !message.has_announcement() || cluster[follower].store.height().value >= expiry;
  };
  const SecretKey offender = producer_key(2);
  cluster.submit(follower,
                 sign_message(testing::double_signature(offender, test_chain_id, 1), {.fee = 0, .expiry = expiry}));
  const auto is_banned = [&] {
    return contracts::tables::producer_keys.get(cluster[0].store.state(), offender.address()).status() ==
           v1::PRODUCER_STATUS_BANNED;
  };
  ASSERT_TRUE(cluster.run_until([&] { return cluster[0].store.height().value >= expiry; }));
  EXPECT_FALSE(is_banned());
  EXPECT_TRUE(cluster.run_until(is_banned, std::chrono::seconds(5)));
}

}  // namespace crosscheck::node
