#include "cli/demo/demo.h"
#include "lab/headlines.h"
#include "lab/viewpoints.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

TEST(PruningNodes, WinDisputesOverBidsWhoseBlocksTheyHaveErased) {
  const testing::ScratchFolder scratch;
  const auto votes = lab::generate_viewpoints({}).value();
  const Crowd crowd = Crowd::of(votes, lab::make_up_pairs(votes)).value();
  DemoPlan plan{.folder = scratch / "devnet", .cheats = {Cheat::understated_error, Cheat::false_challenge}};
  uint64_t end_of_bidding = 0;
  plan.adjust_network = [&](DevnetPlan& network) {
    v1::Parameters& parameters = network.parameters;
    end_of_bidding = parameters.voting_blocks() + parameters.reveal_blocks() + parameters.bid_blocks();
    // No more than the stages between a bid and its challenge.
    parameters.set_transaction_lifetime(parameters.attest_blocks());
    network.adjust_config = [](size_t /*index*/, node::Config& config) {
      config.store = {.snapshot_interval_blocks = 5, .keep_blocks = 1};
    };
    network.program = CROSSCHECK_PROGRAM;
  };
  const auto demo = Demo::start(plan, crowd, {}).value();
  const auto outcome = demo->run();
  ASSERT_TRUE(outcome) << outcome.error().detail;

  EXPECT_GE(outcome->state.cycle().disputes(), 2);
  EXPECT_TRUE(outcome->supply_balanced);
  EXPECT_THAT(outcome->state_roots, ::testing::Each(outcome->state_roots.at(0)));
  for (const auto& [address, party] : outcome->parties)
    EXPECT_EQ(party.after >= party.before, party.honest) << party.name;
  for (const DevnetNode& node : demo->devnet().nodes()) {
    EXPECT_THAT(User{node.home.root}.failure({"block", std::to_string(end_of_bidding)}),
                HasSubstr("holds no block below"));
  }
}

}  // namespace
}  // namespace crosscheck::cli
