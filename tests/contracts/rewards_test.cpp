#include "solver/als.h"
#include "tests/contracts/common.h"

namespace crosscheck::testing {

/// Just settled. Every voter earns a full grade, but for the constant voter20.
class Rewards : public ::testing::Test {
 protected:
  Rewards() {
    make_bids(chain, {{"solver", workings.solution().value()}});
    attest_all(chain, CourtPlan().attesters, &workings);
    chain.skip_to(v1::STAGE_SETTLED);
  }

  static Workings solved(LocalChain& chain) {
    const auto matrix = matrix_of(chain);
    const auto solution = must(solver::AlternatingLeastSquares().solve(*matrix, {}));
    return must(Workings::of(matrix, must(solver::to_fixed_point(*matrix, solution))));
  }
  static v1::Message unproven(uint32_t grade) {
    return message_from(fmt::format("claim_unproven {{ cycle: 1 grade: {} }}", grade));
  }

  LocalChain chain = court({.lengths = std::vector<uint32_t>(21, 40), .relations = 40});
  const Workings workings = solved(chain);
  const Amount full_reward{500'000};
};

TEST_F(Rewards, GoToTheVoterWhoeverClaimsHoweverLate) {
  chain.skip_to(chain.height() + 10 * uint64_t{chain.parameters().voting_blocks()});
  must(chain.put("penniless", claim_of(workings, 0)));
  must(chain.put("penniless", claim_of(workings, 20)));
  EXPECT_EQ(code_of(chain.send("penniless", claim_of(workings, 0))), Code::already_done);
  EXPECT_EQ(chain.wealth("voter0"), opening_balance + full_reward);
  EXPECT_EQ(chain.wealth("voter20"), opening_balance);
  EXPECT_EQ(chain.wealth("penniless"), Amount{});
  EXPECT_EQ(code_of(chain.put("voter1", unproven(1))), Code::too_late);
}

TEST_F(Rewards, NeedTheRowsOwnSubtree) {
  v1::Message borrowed = claim_of(workings, 0);
  borrowed.mutable_claim()->set_row(1);
  EXPECT_EQ(code_of(chain.put("voter1", borrowed)), Code::bad_proof);
  borrowed.mutable_claim()->set_row(21);
  EXPECT_EQ(code_of(chain.put("voter1", borrowed)), Code::out_of_range);
}

TEST_F(Rewards, PayAnUnprovenClaimAfterTheWait) {
  EXPECT_EQ(code_of(chain.put("watcher", unproven(1))), Code::not_found);
  must(chain.put("voter0", unproven(1'000'000)));
  EXPECT_EQ(code_of(chain.send("voter0", unproven(1'000'000))), Code::already_done);
  chain.skip_to(chain.height() + 29);
  EXPECT_EQ(chain.total_at_risk(), Amount::tokens(100));
  EXPECT_EQ(chain.wealth("voter0"), opening_balance);
  chain.end_block();
  EXPECT_EQ(chain.total_at_risk(), Amount{});
  EXPECT_EQ(chain.wealth("voter0"), opening_balance + full_reward);
}

TEST_F(Rewards, PunishAnOverstatedGradeButNotAModestOne) {
  must(chain.put("voter20", unproven(1)));
  must(chain.send("voter0", unproven(500'000)));
  must(chain.put("validator", claim_of(workings, 20)));
  must(chain.put("validator", claim_of(workings, 0)));
  chain.skip_to(chain.height() + 40);
  EXPECT_EQ(chain.wealth("voter20"), poorer_by(100));
  EXPECT_EQ(chain.wealth("validator"), richer_by(50));
  EXPECT_EQ(chain.wealth("voter0"), opening_balance + full_reward);
  EXPECT_EQ(chain.total_at_risk(), Amount{});
}

}  // namespace crosscheck::testing
