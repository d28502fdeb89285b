#include <boost/json/parse.hpp>

#include <csignal>

#include "cli/demo/devnet_layout.h"
#include "core/files.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

/// A zombie has ended too: whether anyone collects an orphan is up to the machine.
bool has_ended(uint64_t process) {
  const auto status = read_file(fmt::format("/proc/{}/status", process), 16'384);
  // The first thread is a zombie while the others still hold the ports.
  return !status || (status->contains("State:\tZ") && status->contains("Threads:\t1\n"));
}

Words init_on_loopback(Words more = {}) {
  const auto ports = free_loopback_ports(3).value();
  more.insert(more.begin(),
              {"init", "--listen", ports[0].text(), "--grpc", ports[1].text(), "--http", ports[2].text()});
  return more;
}

using Network = NetworkTest;

TEST_F(Network, GoesOnWithoutOneOfFourNodesWhichThenCatchesUp) {
  start(4);
  const std::string a = user(3).post("Before");
  Process& victim = *devnet->nodes()[3].process;
  victim.signal(SIGKILL);
  ASSERT_TRUE(victim.wait(std::chrono::minutes(1)));
  EXPECT_THAT(user(3).failure({"status"}), HasSubstr("cannot reach"));
  EXPECT_FALSE(apis[3]->call(v1::GetStatusRequest()));

  const std::string b = user(0).post("Meanwhile");
  const auto voted = user(0).json({"vote", a, b, "supports"});
  catch_up(1, boost::json::object{{"height", number_at(voted, "height") + 12}});

  Invocation restarted(user(3).at_home({"node"}));
  ASSERT_TRUE(eventually([&] { return apis[3]->call(v1::GetStatusRequest()).has_value(); })) << restarted.errors();
  catch_up(3, user(1).json({"status"}));
  EXPECT_EQ(number_at(user(3).json({"relation", a, b}), "supports"), 1U);
  EXPECT_TRUE(eventually([&] { return Invocation(user(3).at_home({"item", b})).status() == 0; }));

  const auto latest = user(3).json({"vote", a, b, "opposes"});
  const Words block{"block", std::to_string(number_at(latest, "height"))};
  for (size_t node = 0; node < 3; ++node) {
    catch_up(node, latest);
    EXPECT_EQ(user(node).json(block).at("state_root"), user(3).json(block).at("state_root"));
  }
  // With another node gone, blocks need the one that came back to sign.
  devnet->nodes()[0].process->signal(SIGKILL);
  EXPECT_NE(user(3).post("After"), b);
}

TEST_F(Network, CarriesALoadTwice) {
  start(4);
  for (const uint64_t votes : {1, 20}) {
    const auto load = Invocation({"load", "--devnet", scratch / "devnet", "--seconds", "1", "--votes-per-tx",
                                  std::to_string(votes), "--json"})
                          .json();
    EXPECT_EQ(number_at(load, "lost"), 0U);
    EXPECT_GT(number_at(load, "tx_per_second"), 0U);
    EXPECT_NEAR(number_at(load, "votes_per_second"), votes * number_at(load, "tx_per_second"), votes);
    EXPECT_LE(number_at(load, "latency_p50_ms"), number_at(load, "latency_p99_ms"));
    EXPECT_GT(number_at(load, "verify_per_second"), 0U);
  }
}

TEST(DevnetCommand, ResumesItsChainAndLeavesNoProcessBehind) {
  const testing::ScratchFolder folder;
  const Words command{"devnet", "--dir", folder.path(), "--json"};
  const User user{folder / "node0"};
  std::string item;
  for (const int signal : {SIGINT, SIGKILL, SIGTERM}) {
    Invocation devnet(command);
    const auto described = devnet.early_json();
    EXPECT_EQ(boost::json::parse(read_file(folder / "devnet.json", 4096).value()), described);
    const auto& nodes = described.at("nodes").as_array();
    ASSERT_EQ(nodes.size(), 4U);
    EXPECT_THAT(Invocation(command).failure(), HasSubstr("already runs"));
    if (item.empty()) item = user.post("Kept");
    EXPECT_EQ(text_at(user.json({"item", item, "--node", text_at(nodes[0], "grpc")}), "title"), "Kept");

    devnet.process().signal(signal);
    EXPECT_EQ(devnet.status(), signal == SIGKILL ? 128 + SIGKILL : 0);
    for (const auto& node : nodes) EXPECT_TRUE(eventually([&] { return has_ended(number_at(node, "pid")); }));
  }
  EXPECT_THAT(Invocation({"devnet", "--dir", folder.path(), "--nodes", "3"}).failure(), HasSubstr("made otherwise"));
  EXPECT_THAT(Invocation({"load", "--devnet", folder.path()}).failure(), HasSubstr("no devnet runs"));
}

TEST(InitCommand, FoundsAChainThatAnotherHomeFollows) {
  const testing::ScratchFolder scratch;
  const User founder{scratch / "founder"};
  const User follower{scratch / "follower"};
  EXPECT_THAT(founder.failure({"node"}), HasSubstr("crosscheck init"));
  const auto made = founder.json(init_on_loopback());
  EXPECT_THAT(founder.failure(init_on_loopback()), HasSubstr("nothing was changed"));
  EXPECT_THAT(follower.failure(init_on_loopback({"--genesis", scratch / "absent"})), HasSubstr("absent"));
  follower.json(init_on_loopback({"--genesis", text_at(made, "genesis"), "--peer", text_at(made, "peer")}));

  Invocation producing(founder.at_home({"node", "--json"}));
  Invocation following(follower.at_home({"node", "--json"}));
  producing.early_json();
  const std::string relay = text_at(following.early_json(), "grpc");
  EXPECT_THAT(founder.failure({"node"}), HasSubstr(founder.home.string()));
  const std::string bob = text_at(follower.json({"keys", "new", "bob", "--no-passphrase"}), "address");
  founder.json({"send", bob, "7", "--node", relay});
  EXPECT_EQ(text_at(follower.json({"balance"}), "balance"), "7");

  Invocation keyless(User{scratch / "keyless"}.at_home(init_on_loopback({"--genesis", text_at(made, "genesis")})));
  ASSERT_EQ(keyless.status(), 0);
  Invocation solving({"node", "--solver", "--home", scratch / "keyless"});
  EXPECT_EQ(solving.status(), 1);
  EXPECT_THAT(solving.errors(), HasSubstr("no key named operator"));

  producing.process().signal(SIGINT);
  following.process().signal(SIGTERM);
  EXPECT_EQ(producing.status(), 0);
  EXPECT_EQ(following.status(), 0);
}

}  // namespace
}  // namespace crosscheck::cli
