#include <gtest/gtest.h>

#include "tests/fuzz/target.h"

namespace crosscheck::fuzz {

class FuzzTarget : public ::testing::TestWithParam<std::string> {};

TEST_P(FuzzTarget, AcceptsItsSeedsAndSurvivesTheirMutations) {
  constexpr size_t mutations = 3000;
  const Target target = make_target(GetParam());
  Random random(1);
  for (const Decoder& decoder : target) {
    SCOPED_TRACE(decoder.name);
    ASSERT_FALSE(decoder.seeds.empty());
    for (const Bytes& seed : decoder.seeds) EXPECT_TRUE(decoder.check(seed)) << to_hex(seed);
    size_t refused = 0;
    for (size_t round = 0; round < mutations / target.size(); ++round) {
      Bytes input = mutate(decoder.seeds[round % decoder.seeds.size()], random);
      while (random() % 3 == 0) input = mutate(input, random);
      if (!decoder.check(input)) ++refused;
    }
    EXPECT_GT(refused, 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, FuzzTarget,
                         ::testing::Values("files", "overlay", "peers", "proofs", "scores", "snapshots", "text",
                                           "transactions"),
                         [](const auto& named) { return named.param; });

}  // namespace crosscheck::fuzz
