#include <fstream>

#include "tests/cli/program.h"

namespace crosscheck::cli {

using ServiceCommands = NetworkTest;

TEST_F(ServiceCommands, BondAndUnbond) {
  start(1);
  const User owner = user(0);
  const auto locked = [&](size_t role) { return text_at(owner.json({"bonds"}).at("bonds").at(role), "locked"); };
  owner.json({"bond", "solver", "250"});
  EXPECT_THAT(owner.text({"bond", "solver", "250"}), HasSubstr("250 already"));
  owner.json({"unbond", "solver", "--keep", "50"});
  EXPECT_EQ(locked(1), "50");
  EXPECT_THAT(owner.failure({"bond", "attester", "5"}), HasSubstr("at least 1000"));
  owner.json({"bond", "attester", "1000"});
  EXPECT_THAT(owner.text({"unbond", "attester"}), HasSubstr("returns at block"));
  EXPECT_EQ(locked(3), "0");
}

TEST_F(ServiceCommands, TellOfARevealThatWasMissed) {
  start(1, 4);
  const User owner = user(0);
  ASSERT_TRUE(eventually([&] { return number_at(owner.json({"status"}), "height") % 40 < 5; }));
  const std::string cycle = std::to_string(number_at(owner.json({"stake", "2", "--keep-opening"}), "cycle"));
  ASSERT_TRUE(eventually([&] { return text_at(owner.json({"cycle", cycle}), "stage") == "unpaid"; }));
  EXPECT_THAT(owner.failure({"stake", "--reveal"}), HasSubstr("the reveal stage of cycle " + cycle + " is over"));
  EXPECT_THAT(owner.text({"rewards"}), HasSubstr("not revealed in time"));
}

TEST_F(ServiceCommands, NameATransactionThatIsInterruptedOnItsWay) {
  start(2);
  const User owner = user(0);
  devnet->nodes()[1].process->signal(SIGKILL);
  devnet->nodes()[1].process->wait(std::chrono::seconds(10));
  Invocation bond(owner.at_home({"bond", "solver", "1"}));
  ASSERT_TRUE(eventually([&] { return number_at(owner.json({"status"}), "mempool_transactions") == 1; }));
  bond.process().signal(SIGINT);
  EXPECT_THAT(bond.failure(), HasSubstr("may still become so"));
}

TEST_F(ServiceCommands, RunOnTheirOwnAndOutliveARestartOfTheNode) {
  start(1, 8);
  const User owner = user(0);
  const Invocation solver(owner.at_home({"solver", "--key", "operator"}));
  const Invocation attester(owner.at_home({"attester", "--key", "operator"}));
  const Invocation validator(owner.at_home({"validator", "--key", "dev"}));
  {
    std::ofstream votes(scratch / "votes.csv");
    votes << "item_a,item_b,vote\n";
    const std::string first = owner.post("The first story");
    for (int index = 0; index < 10; ++index)
      votes << first << ',' << owner.post(fmt::format("Story {}", index)) << ',' << index % 2 << '\n';
  }
  const auto stage_of = [&](const std::string& cycle) { return text_at(owner.json({"cycle", cycle}), "stage"); };
  ASSERT_TRUE(eventually([&] { return stage_of("1") != "voting"; }));
  owner.json({"vote", "--file", scratch / "votes.csv"});
  const std::string cycle = std::to_string(number_at(owner.json({"stake", "5", "--wait"}), "cycle"));

  ASSERT_TRUE(eventually([&] { return !owner.json({"cycle", cycle}).at("bids").as_array().empty(); }));
  devnet->nodes()[0].process->signal(SIGKILL);
  ASSERT_TRUE(eventually([&] { return solver.errors().contains("warning"); }));
  Invocation node(owner.at_home({"node", "--json"}));
  node.early_json();

  ASSERT_TRUE(eventually([&] { return number_at(owner.json({"cycle", cycle}), "voters_paid") == 1; }));
  const auto settled = owner.json({"cycle", cycle});
  for (const auto& payment : settled.at("payments").as_array()) EXPECT_EQ(text_at(payment, "lost"), "0") << payment;
  EXPECT_THAT(solver.errors(), HasSubstr("of which 10000 at risk"));
  EXPECT_THAT(solver.errors(), HasSubstr("no solution is below"));
  EXPECT_THAT(solver.errors(), ::testing::EndsWith("\n"));
  const auto reward = owner.json({"rewards"}).at("rewards").at(0);
  EXPECT_EQ(text_at(reward, "standing"), "paid");
  EXPECT_EQ(number_at(reward, "votes"), 10U);
  EXPECT_THAT(validator.errors(), HasSubstr("validator bond 100"));
}

}  // namespace crosscheck::cli
