// The hashes and encodings of docs/protocol.md. The expected values were worked out from that page's formulas by a
// separate program, so they serve a second implementation too.

#include <numeric>

#include "tests/contracts/common.h"

namespace crosscheck::testing {

class Vectors : public ::testing::Test {
 protected:
  Vectors() { std::iota(salt.bytes.begin(), salt.bytes.end(), 0); }

  const SecretKey key = SecretKey::parse(Bytes(32, '\1')).value();
  const Address letters = Address::of(Bytes(32, 'a'));
  const Amount stake{2'500'000};
  const std::vector<int32_t> u_row{65'536, -32'768, 100, -7};
  const std::vector<int32_t> v_row{40'000, 70'000, -200'000, 12'345};
  Signature salt;
};

TEST_F(Vectors, OfCommitments) {
  EXPECT_EQ(transaction_id("body").hex(), "5c2284c7dfc8e6b545c2b65b0cf438d5b80fc0499c8164804cbb0d554f36a4e4");
  EXPECT_EQ(contracts::stake_commitment("local", contracts::stake_opening(key, "local", 7, stake)).hex(),
            "720ccc00fc7d6ee73390896e2d11b5a7b4b2f79e9d0f6e3eeae3663612c71b12");
  EXPECT_EQ(contracts::first_beacon_commitment(key, "local").hex(),
            "689cce1a3d5fd6c87f650fffd86239654a2bf39b918743a3861a13d40c75ee33");
  EXPECT_EQ(contracts::salt_digest("local", 7, 2).hex(),
            "b51b633b9291c8319f587044c16a2ce1475f4248d2a8abb4662a8bf7934f277c");
  EXPECT_EQ(contracts::salt_hash(salt).hex(), "dc70c88659b4141200815e5ea79133c0cd677868c2742dfafcebf8a214df1a34");
}

TEST_F(Vectors, OfTheMatrix) {
  EXPECT_EQ(scoring::deal_folds(v1::SCORING_HELD_OUT, Hash{letters.bytes}, 3, 10),
            (std::vector<uint8_t>{1, 3, 0, 0, 2, 1, 0, 1, 3, 2}));
  EXPECT_EQ(scoring::lambda_term(stake, 200), 370727600U);
  const std::array cells{scoring::Cell::of(5, -1), scoring::Cell::of(9, 1)};
  EXPECT_EQ(scoring::extend_matrix_digest("", letters, stake, cells).hex(),
            "7405d94068bfb2675eb6a34d044f8ed391bacfb11c051f92f42117b6bc467b2c");
}

TEST_F(Vectors, OfTreesAndSeals) {
  const SumTreeKind& factors = scoring::factor_tree();
  const scoring::ScoredVote vote{v1::SCORING_HELD_OUT, scoring::weight(v1::SCORING_HELD_OUT, stake, 200), 1, -1};
  v1::Solution solution;
  solution.set_rank(1);
  solution.set_u_root(factors.encode(*factors.parent(*scoring::factor_leaf(u_row), *scoring::factor_leaf(v_row))));
  solution.set_v_root(solution.u_root());
  solution.set_error_root(scoring::error_tree().encode(*scoring::error_leaf(vote, u_row, v_row)));
  EXPECT_EQ(to_hex(solution.u_root()),
            "46b31c0c000000008740dcc060b7e7781a65f43f7e98e6a68888f4e8a4090b6c10f0ed4e7891d4d0");
  EXPECT_EQ(to_hex(solution.error_root()),
            "5f925507000000004877ffffffffffff4004044900000000b888000000000000"
            "9e0c54d554ed46fc052a4d3208c5137e705b681c677dbeec86b8428958bcb192");
  EXPECT_EQ(contracts::bid_seal("local", 7, letters, solution).hex(),
            "b01c593d00ed08869194b3acbd42cb84e23bba8c1af3b68440fe9f87452aaa5f");
  EXPECT_EQ(scoring::custody_leaf(salt, u_row).hash.hex(),
            "4761945627d4d5b9e0e210fe79d1b075ad4406f243872334a47d347f9fb8984e");
}

}  // namespace crosscheck::testing
