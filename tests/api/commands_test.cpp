#include "cli/demo/devnet_layout.h"
#include "client/grpc_node.h"
#include "core/files.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

class VerifiedCommands : public NetworkTest {};

TEST_F(VerifiedCommands, ANewcomerTrustsAGenesisOrABlockAndTheHomeRemembers) {
  start(2);
  const User voter = user(0);
  const std::string a = voter.post("One");
  const std::string b = voter.post("Other");
  const auto voted = voter.json({"vote", a, b, "opposes"});
  const std::string block = std::to_string(number_at(voted, "height"));
  const std::string trust = block + ":" + text_at(voter.json({"block", block}), "hash");
  const auto relation = [&](Words more) {
    more.insert(more.begin(), {"relation", a, b, "--node", devnet->nodes().at(0).grpc});
    return more;
  };

  const User by_block{scratch / "by-block"};
  EXPECT_FALSE(by_block.json(relation({})).at("verified").as_bool());
  EXPECT_THAT(by_block.failure(relation({"--verify"})), HasSubstr("nothing to verify from"));
  EXPECT_THAT(by_block.failure(relation({"--trust", block})), HasSubstr("HEIGHT:HASH"));
  EXPECT_THAT(by_block.failure(relation({"--trust", block + ":" + std::string(64, '0')})), HasSubstr("another hash"));
  EXPECT_EQ(number_at(by_block.json(relation({"--trust", trust})), "opposes"), 1);

  user(1).json({"unbond", "producer"});
  ASSERT_TRUE(eventually([&] { return apis.at(0)->call(v1::GetChainRequest()).value().producers_size() == 1; }));
  const User by_genesis{scratch / "by-genesis"};
  std::filesystem::create_directory(by_genesis.home);
  std::filesystem::copy(node::Home{voter.home}.genesis_file(), by_genesis.home);
  for (const User& newcomer : {by_block, by_genesis}) {
    const auto tally = newcomer.json(relation({"--verify"}));
    EXPECT_TRUE(tally.at("verified").as_bool());
    EXPECT_EQ(number_at(tally, "opposes"), 1);
  }
  EXPECT_EQ(text_at(voter.json({"balance", "--verify"}), "balance"), text_at(voter.json({"balance"}), "balance"));

  const User elsewhere{scratch / "elsewhere"};
  elsewhere.json({"init"});
  EXPECT_THAT(elsewhere.failure(relation({"--verify"})), HasSubstr("not proved"));

  // An expired trust is renewed only from the home's own node.
  for (const User& owner : {voter, by_block}) {
    std::string text = read_file(owner.home / "trust.json", 4096).value();
    text.replace(text.find(R"("timeMs":"1)"), 11, R"("timeMs":")");
    ASSERT_TRUE(replace_file(owner.home / "trust.json", text));
  }
  EXPECT_THAT(by_block.failure(relation({"--verify"})), HasSubstr("too old"));
  EXPECT_THAT(voter.text(relation({"--verify"})), HasSubstr("Verified"));
}

TEST(Tls, BothPortsAndTheHomesOwnCommandsUseIt) {
  const testing::ScratchFolder scratch;
  const User owner{scratch / "home"};
  const node::Home home{owner.home};
  const auto ports = free_loopback_ports(3).value();
  owner.json({"init", "--listen", ports[0].text(), "--grpc", ports[1].text(), "--http", ports[2].text()});
  const auto succeeds = [&](const Words& command) {
    return Process::start(command, {scratch / "output", scratch / "output"}).value()->wait(std::chrono::minutes(1)) ==
           0;
  };
  const std::string certificate = owner.home / "api.crt";
  ASSERT_TRUE(succeeds({"/usr/bin/openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-nodes", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout",
                        owner.home / "api.key", "-out", certificate}));
  node::Config config = node::read_config(home).value();
  config.api.hosts = {"localhost"};
  config.api.tls_certificate = config.api.tls_key = "api.crt";
  ASSERT_TRUE(node::write_config(home, config));
  EXPECT_THAT(Invocation(owner.at_home({"node"})).status(), 1);
  config.api.tls_key = "api.key";
  ASSERT_TRUE(node::write_config(home, config));
  Invocation running(owner.at_home({"node", "--json"}));
  running.early_json();

  owner.post("Sent over TLS");
  const auto is_served = [&](const std::string& host, const client::Credentials& credentials) {
    return client::connect(fmt::format("{}:{}", host, ports[1].port), credentials)
        .value()
        ->call(v1::GetChainRequest())
        .has_value();
  };
  const client::Credentials trusting{.authorities = read_file(certificate, 1U << 16U).value()};
  EXPECT_TRUE(is_served("https://localhost", trusting));
  EXPECT_FALSE(is_served("https://localhost", {}));
  EXPECT_FALSE(is_served("https://127.0.0.1", trusting));
  EXPECT_FALSE(is_served("localhost", {}));

  const auto curl = [&](std::string_view scheme, std::string_view method, const std::string& json) {
    return succeeds({"/usr/bin/curl", "--fail", "--noproxy", "*", "--cacert", certificate, "--json", json,
                     fmt::format("{}://localhost:{}/crosscheck.v1.{}", scheme, ports[2].port, method)});
  };
  EXPECT_TRUE(curl("https", "Node/GetStatus", "{}"));
  EXPECT_TRUE(curl("https", "History/StreamBlocks", R"({"firstHeight": 1, "lastHeight": 2})"));
  EXPECT_FALSE(curl("http", "Node/GetStatus", "{}"));
}

}  // namespace
}  // namespace crosscheck::cli
