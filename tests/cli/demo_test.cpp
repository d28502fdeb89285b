#include <fstream>

#include "core/amount.h"
#include "core/files.h"
#include "lab/vote_table.h"
#include "tests/cli/program.h"
#include "tests/support/shared_data.h"

namespace crosscheck::cli {
namespace {

Amount amount_at(const boost::json::value& object, std::string_view key) {
  return Amount::parse(text_at(object, key)).value();
}

double mean_grade(const boost::json::value& demo) {
  double sum = 0;
  for (const auto& reward : demo.at("rewards").as_array()) sum += reward.at("grade").to_number<double>();
  return sum / static_cast<double>(demo.at("rewards").as_array().size());
}

void expect_settled_alike(const boost::json::value& demo) {
  EXPECT_TRUE(demo.at("settled").as_bool());
  EXPECT_TRUE(demo.at("supply_balanced").as_bool());
  ASSERT_EQ(demo.at("nodes").as_array().size(), 4U);
  for (const auto& node : demo.at("nodes").as_array()) EXPECT_EQ(node, demo.at("nodes").at(0));
}

}  // namespace

TEST(Demo, TellsEachStageAndWhoEarnedWhat) {
  Invocation demo({"demo"});
  const std::string result = demo.text();
  for (const char* words :
       {"honest, majority", "honest, minority", "random", "winning bid", "custody", "the supply balances"}) {
    EXPECT_THAT(result, HasSubstr(words));
  }
  EXPECT_THAT(
      demo.errors(),
      ::testing::ContainsRegex("voting  .*reveal  .*bid  .*open  .*attest  .*salt  .*challenge  .*settled  .*paid  "));
}

TEST(Demo, SettlesRealVotes) {
  const auto votes = testing::shared_data("votes/vtaiwan.csv");
  SKIP_WITHOUT(votes);
  const auto demo = Invocation({"demo", "--json", "--votes", votes}).json();
  expect_settled_alike(demo);
  EXPECT_EQ(number_at(demo, "votes"), 47'010U);
  EXPECT_EQ(demo.at("rewards").as_array().size(), 1'113U);
  EXPECT_TRUE(demo.at("penalties").as_array().empty());
  EXPECT_NEAR(mean_grade(demo), 0.74, 0.03);
}

TEST(Demo, CatchesEveryCheatAtOnceAndShowsItsWork) {
  Words arguments{"demo", "--json", "--keep-running"};
  for (const char* cheat :
       {"understated-error", "understated-norm", "withheld-data", "lazy-attester", "false-challenge", "false-claim"}) {
    arguments.insert(arguments.end(), {"--cheat", cheat});
  }
  Invocation running(arguments);
  // Five committees take longer than one wait allows.
  eventually([&] { return running.errors().contains("committee 3"); });
  const auto demo = running.early_json();
  expect_settled_alike(demo);
  std::multiset<std::string> reasons;
  for (const auto& penalty : demo.at("penalties").as_array()) reasons.insert(text_at(penalty, "reason"));
  EXPECT_THAT(reasons, ::testing::ElementsAre("false challenge", "false claim", "false custody", "false solution",
                                              "withheld data", "withheld data"));
  for (const auto& party : demo.at("parties").as_array()) {
    EXPECT_EQ(amount_at(party, "after") >= amount_at(party, "before"), party.at("honest").as_bool()) << party;
  }
  EXPECT_NEAR(mean_grade(demo), 0.9, 0.05);

  const User user{text_at(demo.at("devnet").at("nodes").at(0), "home")};
  const testing::ScratchFolder scratch;
  const auto cycle = user.json({"cycle", "1", "--export", scratch / "out"});
  EXPECT_EQ(text_at(cycle, "stage"), "settled");
  EXPECT_EQ(cycle.at("bids").as_array().size(), 7U);
  EXPECT_EQ(lab::read_votes(scratch / "out/votes.csv").value().votes.size(), number_at(cycle, "votes"));
  EXPECT_THAT(read_file(scratch / "out/u.npy", 1U << 20U).value().substr(10, 100), HasSubstr("(61, 4, 16"));
  EXPECT_THAT(user.failure({"cycle", "1", "--export", scratch / "out"}), HasSubstr("exists"));
  EXPECT_THAT(user.text({"disputes"}),
              ::testing::AllOf(HasSubstr("the challenger picked vote"), HasSubstr("false solution")));
  running.process().signal(SIGINT);
  EXPECT_EQ(running.status(), 0);
}

TEST(Demo, RefusesVotesThatMakeNoMatrixBeforeStartingAnything) {
  const testing::ScratchFolder scratch;
  std::ofstream(scratch / "few.csv") << "voter,relation,vote\nann,1,1\n";
  EXPECT_THAT(Invocation({"demo", "--votes", scratch / "few.csv"}).failure(), HasSubstr("no voter has the 10 votes"));
  EXPECT_THAT(Invocation({"demo", "--cheat", "bribery"}).failure(), HasSubstr("understated-error"));
}

}  // namespace crosscheck::cli
