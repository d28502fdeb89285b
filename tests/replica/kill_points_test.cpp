#include <gtest/gtest.h>

#include "tests/replica/cluster.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;

enum class KillPoint : uint8_t { before_sync, before_sync_with_power_cut, after_sync };

/// The referee throws at a conflicting signature. One producer is away, so no block is final without the victim, and
/// it must come back to the very height and round at which it was killed.
void kill_and_resume(uint64_t syncs, KillPoint point) {
  Cluster cluster(30 + syncs);
  ASSERT_TRUE(cluster.reach(2));
  cluster.crash(3);
  Cluster::Member& victim = cluster[0];
  victim.syncs_before_crash = syncs;
  ASSERT_TRUE(cluster.run_until([&] { return victim.replica == nullptr; }));
  if (point == KillPoint::after_sync) {
    // The sync ended, and nothing was sent.
    victim.log.sync();
    victim.signing_record.sync();
  }
  if (point != KillPoint::before_sync) cluster.cut_power(0);
  // It comes back to a later time, so that a block which it built again would be another one.
  cluster.run_for(2s);
  cluster.start(0);
  EXPECT_TRUE(cluster.reach(cluster.height() + 3));
  EXPECT_FALSE(victim.signer.value().halted());
}

TEST(Replicas, SignNoConflictWhenKilledAtAnyPointBetweenSignSyncAndSend) {
  // Enough to pass through a proposal, a prevote and a precommit, in round 0 and later.
  for (uint64_t syncs = 0; syncs < 24; ++syncs) {
    for (const auto point : {KillPoint::before_sync, KillPoint::before_sync_with_power_cut, KillPoint::after_sync}) {
      SCOPED_TRACE(fmt::format("sync {}, point {}", syncs, static_cast<int>(point)));
      kill_and_resume(syncs, point);
    }
  }
}

}  // namespace
}  // namespace crosscheck::node
