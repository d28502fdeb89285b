#include <gtest/gtest.h>

#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <sstream>

#include "tests/replica/cluster.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;

/// What the four producers log as warnings while they commit 20 blocks.
std::string warnings_with_one_clock_out(int64_t skew_ms) {
  Cluster cluster(8);
  EXPECT_TRUE(cluster.reach(1));
  std::ostringstream log;
  const auto usual = spdlog::default_logger();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_st>(log)));
  spdlog::set_level(spdlog::level::warn);
  cluster[2].clock_skew_ms = skew_ms;
  EXPECT_TRUE(cluster.reach(20));
  spdlog::set_default_logger(usual);
  EXPECT_LE(cluster[0].store.blocks.back().block.header.time_ms(), cluster[0].wall_ms());
  return log.str();
}

TEST(Replicas, GoOnWithOneClockAnHourOutAndItsOwnerIsWarned) {
  EXPECT_EQ(warnings_with_one_clock_out(0), "");
  EXPECT_THAT(warnings_with_one_clock_out(3'600'000), ::testing::ContainsRegex("3[56].. s behind this machine"));
  EXPECT_THAT(warnings_with_one_clock_out(-3'600'000), ::testing::ContainsRegex("3[56].. s ahead of this machine"));
}

TEST(Replicas, BeginOnceSlowClocksArePutRight) {
  Cluster cluster(20);
  for (size_t member = 0; member < 4; ++member) {
    cluster.crash(member);
    cluster[member].clock_skew_ms = -3'600'000;
    cluster.start(member);
  }
  cluster.run_for(5s);
  EXPECT_EQ(cluster.height(), 0);
  for (size_t member = 0; member < 4; ++member) cluster[member].clock_skew_ms = 0;
  EXPECT_TRUE(cluster.reach(2));
}

}  // namespace
}  // namespace crosscheck::node
