#include <csignal>

#include "cli/demo/devnet_layout.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

class PeerCommands : public NetworkTest {
 protected:
  static size_t peers_of(const User& user) { return user.json({"peers", "list"}).at("peers").as_array().size(); }
  static std::string address_of(const User& user) {
    const std::string listen = node::read_config({user.home}).value().peers.listen.text();
    return fmt::format("{}@{}", text_at(user.json({"peers"}), "node_id"), listen);
  }
};

TEST_F(PeerCommands, FindANetworkThroughASeedThenBanUnbanAndConnect) {
  start(2);
  const User follower{scratch / "follower"};
  const auto ports = free_loopback_ports(3).value();
  follower.json({"init", "--genesis", user(0).home / "genesis.toml", "--seed", address_of(user(0)), "--listen",
                 ports[0].text(), "--grpc", ports[1].text(), "--http", ports[2].text()});
  std::optional<Invocation> running(std::in_place, follower.at_home({"node", "--json"}));
  running->early_json();
  ASSERT_TRUE(
      eventually([&] { return peers_of(follower) == 2 && number_at(follower.json({"status"}), "height") > 0; }));
  EXPECT_EQ(number_at(follower.json({"peers"}), "known"), 2);

  const std::string second = address_of(user(1));
  const std::string id = second.substr(0, second.find('@'));
  EXPECT_THAT(follower.text({"peers", "ban", id, "--hours", "2"}), HasSubstr("for 2 hours"));
  EXPECT_EQ(peers_of(follower), 1);
  EXPECT_THAT(follower.failure({"peers", "connect", second}), HasSubstr("is banned"));
  EXPECT_THAT(follower.failure({"peers", "ban", "nobody"}), HasSubstr("neither a node id"));
  const User stranger{scratch / "stranger"};
  EXPECT_EQ(number_at(stranger.json({"peers", "--node", ports[1].text()}), "known"), 1);
  EXPECT_THAT(stranger.failure({"peers", "list", "--node", ports[1].text()}), HasSubstr("token"));

  running->process().signal(SIGTERM);
  ASSERT_EQ(running->status(), 0);
  running.emplace(follower.at_home({"node", "--json"}));
  running->early_json();
  EXPECT_EQ(text_at(follower.json({"peers", "list"}).at("bans").at(0), "subject"), id);
  follower.text({"peers", "unban", id});
  EXPECT_THAT(follower.failure({"peers", "unban", id}), HasSubstr("is not banned"));
  follower.text({"peers", "connect", second});
  EXPECT_TRUE(eventually([&] { return follower.text({"peers", "list"}).contains("trusted"); }));
}

}  // namespace
}  // namespace crosscheck::cli
