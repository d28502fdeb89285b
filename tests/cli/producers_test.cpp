#include <csignal>

#include "cli/demo/devnet_layout.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

/// A chain with one producer, and a node that follows it.
class ProducerCommands : public ::testing::Test {
 protected:
  void SetUp() override {
    const auto made = make_home(founder, {});
    make_home(follower, {"--genesis", text_at(made, "genesis"), "--peer", text_at(made, "peer")});
    producing.emplace(founder.at_home({"node", "--json"}));
    producing->early_json();
  }

  static boost::json::value make_home(const User& user, Words more) {
    const auto ports = free_loopback_ports(3).value();
    more.insert(more.begin(),
                {"init", "--listen", ports[0].text(), "--grpc", ports[1].text(), "--http", ports[2].text()});
    return user.json(more);
  }
  static uint64_t height_at(const User& user) { return number_at(user.json({"status"}), "height"); }

  void start_follower() {
    following.emplace(follower.at_home({"node", "--json"}));
    following->early_json();
  }
  std::string standing_of(const std::string& key) const {
    const auto listed = founder.json({"producers"});
    for (const auto& producer : listed.at("producers").as_array()) {
      if (text_at(producer, "key") == key) return text_at(producer, "status");
    }
    return "gone";
  }

  testing::ScratchFolder scratch;
  User founder{scratch / "founder"};
  User follower{scratch / "follower"};
  std::optional<Invocation> producing;
  std::optional<Invocation> following;
};

TEST_F(ProducerCommands, AFollowerBondsProducesAndLeaves) {
  EXPECT_THAT(User{scratch / "wallet"}.failure({"bond", "producer", "10000"}), HasSubstr("not a node's home"));
  EXPECT_THAT(founder.failure({"unbond", "producer"}), HasSubstr("last producer"));
  const std::string bob = text_at(follower.json({"keys", "new", "bob", "--no-passphrase"}), "address");
  const uint64_t funded = number_at(founder.json({"send", bob, "10001"}), "height");
  start_follower();
  ASSERT_TRUE(eventually([&] { return height_at(follower) > funded + 5; }));

  EXPECT_THAT(follower.failure({"govern", "--set", "seats=5"}), HasSubstr("only a current producer"));
  const std::string key = text_at(follower.json({"bond", "producer", "10000"}), "signing_key");
  ASSERT_TRUE(eventually([&] { return standing_of(key) == "producing"; }));
  // Each now holds half the power, so no block is final without the newcomer.
  const uint64_t joined = height_at(founder);
  ASSERT_TRUE(eventually([&] { return height_at(founder) > joined + 3; })) << following->errors();

  EXPECT_THAT(founder.text({"govern", "--set", "seats=5", "--set", "base_fee=0.0002"}),
              HasSubstr("--set base_fee=0.0002 --set seats=5"));
  EXPECT_THAT(follower.text({"govern", "--set", "base_fee=0.0002", "--set", "seats=5"}), HasSubstr("has passed"));

  EXPECT_THAT(follower.text({"unbond", "producer"}), HasSubstr("Keep the node running"));
  ASSERT_TRUE(eventually([&] { return standing_of(key) == "gone"; }));
  following->process().signal(SIGTERM);
  EXPECT_EQ(following->status(), 0);
  founder.json({"send", bob, "1"});
}

TEST_F(ProducerCommands, AnUpgradeHaltsEveryNodeAtItsHeight) {
  EXPECT_THAT(founder.failure({"govern", "--set", "seats"}), HasSubstr("NAME=VALUE"));
  EXPECT_THAT(founder.failure({"govern", "--set", "sets=1"}), HasSubstr("no parameter"));
  EXPECT_THAT(founder.failure({"govern", "--set", "seats=many"}), HasSubstr("seats"));
  EXPECT_THAT(founder.failure({"govern", "--set", "absence_blocks=60"}), HasSubstr("must be from 100"));
  const uint64_t last = height_at(founder) + 40;
  EXPECT_EQ(number_at(founder.json({"govern", "--upgrade-height", std::to_string(last)}), "upgrade_height"), last);

  const std::string message = fmt::format("halted at height {} for an upgrade", last);
  ASSERT_TRUE(eventually([&] { return producing->errors().contains(message); }));
  producing->process().signal(SIGTERM);
  EXPECT_EQ(producing->status(), 0);
  producing.emplace(founder.at_home({"node", "--json"}));
  producing->early_json();
  EXPECT_THAT(producing->errors(), HasSubstr(message));
  start_follower();
  ASSERT_TRUE(eventually([&] { return following->errors().contains(message); }));
  EXPECT_THAT(founder.failure({"post", "--title", "Too late"}), HasSubstr(message));
  EXPECT_EQ(height_at(founder), last);
  EXPECT_EQ(height_at(follower), last);
}

}  // namespace
}  // namespace crosscheck::cli
