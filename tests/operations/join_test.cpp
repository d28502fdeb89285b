#include <csignal>

#include "cli/demo/devnet_layout.h"
#include "cli/founding.h"
#include "client/grpc_node.h"
#include "client/queries.h"
#include "client/wallet.h"
#include "core/files.h"
#include "crosscheck/v1/reader.pb.h"
#include "node/snapshot/snapshot_file.h"
#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

/// A chain of quick blocks whose only producer makes snapshots often, and a home that is not made yet.
class Joining : public ::testing::Test {
 protected:
  static constexpr uint32_t interval_blocks = 50;

  void start(uint32_t keep_blocks) {
    DevnetPlan plan{scratch / "devnet", 1, node::devnet_parameters(600).value()};
    plan.parameters.set_block_interval_ms(20);
    plan.parameters.set_transaction_lifetime(keep_blocks == 0 ? 100'000 : 100);
    plan.adjust_config = [&](size_t /*index*/, node::Config& config) {
      config.services = {};
      config.store = {.snapshot_interval_blocks = keep_blocks == 0 ? interval_blocks : 10, .keep_blocks = keep_blocks};
    };
    plan.program = CROSSCHECK_PROGRAM;
    devnet = Devnet::start(plan).value();
    old_home = devnet->nodes()[0].home;
    founder = {old_home.root};
    const NodeKey key{node::read_secret_file(old_home.node_key_file()).value()};
    peer = node::NamedPeer{key.node_id(), node::read_config(old_home)->peers.listen}.text();
  }

  static uint64_t height_of(const User& user) { return number_at(user.json({"status"}), "height"); }

  /// Once there is a snapshot of all that has happened so far.
  std::string trusted_block() const {
    const uint64_t now = height_of(founder);
    EXPECT_TRUE(eventually([&] {
      const auto heights = node::SnapshotFile::finished_heights(old_home.snapshots_folder());
      return !heights.empty() && heights.back().value >= now;
    }));
    const std::string height = std::to_string(height_of(founder));
    return height + ":" + text_at(founder.json({"block", height}), "hash");
  }

  Words join_words(const Words& more) const {
    const auto ports = free_loopback_ports(3).value();
    Words words{"join",          "--genesis", old_home.genesis_file(), "--listen", ports[0].text(), "--grpc",
                ports[1].text(), "--http",    ports[2].text()};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  void expect_to_follow(Invocation& running) const {
    running.early_json();
    const uint64_t height = height_of(founder);
    ASSERT_TRUE(eventually([&] { return height_of(newcomer) >= height; })) << running.errors();
    const Words block{"block", std::to_string(height)};
    EXPECT_EQ(newcomer.json(block).at("state_root"), founder.json(block).at("state_root"));
  }

  testing::ScratchFolder scratch;
  std::unique_ptr<Devnet> devnet;
  node::Home old_home;
  User founder;
  std::string peer;
  User newcomer{scratch / "newcomer"};
};

TEST_F(Joining, FromASnapshotANodeRefusesReplaysFetchesDocumentsAndProduces) {
  start(0);
  const std::string item = founder.post("Before the snapshot");
  const std::string bob = text_at(newcomer.json({"keys", "new", "bob", "--no-passphrase"}), "address");
  founder.json({"send", bob, "10001"});
  const auto old_api = client::connect(devnet->nodes()[0].grpc).value();
  v1::Message payment;
  payment.mutable_send()->set_recipient(Bytes(32, 'r'));
  payment.mutable_send()->set_amount(1);
  v1::SubmitRequest paying;
  *paying.add_transactions() =
      client::Terms::of(old_api->call(v1::GetChainRequest()).value())
          .sign(client::Wallet(old_home.keys_folder()).unlock(dev_key_name).value(), {payment});
  paying.set_wait_ms(30'000);
  ASSERT_TRUE(old_api->call(paying).value().submissions(0).has_receipt());

  Invocation joining(newcomer.at_home(join_words({"--seed", peer, "--trust", trusted_block(), "--json"})));
  const auto made = joining.json();
  EXPECT_GE(number_at(made.at("snapshot"), "height"), interval_blocks);
  EXPECT_THAT(joining.errors(), HasSubstr("[##############################] 100%"));
  EXPECT_TRUE(newcomer.json({"verify"}).at("sound").as_bool());

  Invocation running(newcomer.at_home({"node", "--json"}));
  expect_to_follow(running);
  EXPECT_THAT(newcomer.failure({"block", "2"}), HasSubstr("holds no block below"));
  EXPECT_EQ(client::connect(text_at(made, "grpc")).value()->call(paying).value().submissions(0).refusal().code(),
            v1::CODE_REPLAYED);
  const auto new_api = client::connect(text_at(made, "grpc")).value();
  v1::SearchStoriesRequest search;
  search.set_query("snapshot");
  ASSERT_TRUE(
      eventually([&] { return new_api->call(search).value_or(v1::SearchStoriesResponse()).stories_size() == 1; }));
  EXPECT_THAT(newcomer.text({"item", item}), HasSubstr("Before the snapshot"));

  ASSERT_TRUE(eventually([&] { return !newcomer.json({"status"}).at("catching_up").as_bool(); }));
  const std::string key = text_at(newcomer.json({"bond", "producer", "10000"}), "signing_key");
  EXPECT_TRUE(eventually([&] {
    v1::GetBlockRequest request;
    request.set_height(height_of(founder));
    return to_hex(old_api->call(request).value().header().builder()) == key;
  })) << running.errors();
}

TEST_F(Joining, FromAPrunedPeerNeedsASnapshotAndSurvivesAKill) {
  start(150);
  ASSERT_TRUE(eventually([&] { return Invocation(founder.at_home({"block", "2"})).status() != 0; }));
  {
    Invocation stuck(newcomer.at_home(join_words({"--peer", peer, "--start"})));
    EXPECT_TRUE(eventually([&] { return stuck.errors().contains("no peer holds block 1:"); })) << stuck.errors();
  }
  const node::Home home{newcomer.home};
  EXPECT_THAT(newcomer.failure({"join", "--trust", trusted_block()}), HasSubstr("move it away"));
  std::filesystem::rename(home.store_folder(), scratch / "old store");

  // From here on no snapshot is replaced, however slow this machine is.
  devnet->nodes()[0].process->signal(SIGTERM);
  ASSERT_TRUE(devnet->nodes()[0].process->wait(std::chrono::minutes(1)));
  node::Config config = node::read_config(old_home).value();
  config.store.snapshot_interval_blocks = 1'000'000;
  node::write_config(old_home, config).value();
  Invocation producing(founder.at_home({"node", "--json"}));
  producing.early_json();
  const std::string height = std::to_string(height_of(founder));
  const Words words{"join", "--trust", height + ":" + text_at(founder.json({"block", height}), "hash"), "--start",
                    "--json"};
  {
    Invocation killed(newcomer.at_home(words));
    ASSERT_TRUE(eventually([&] { return killed.errors().contains("Fetching"); })) << killed.errors();
    killed.process().signal(SIGKILL);
  }
  Invocation running(newcomer.at_home(words));
  expect_to_follow(running);
}

TEST_F(Joining, WithAKeyButNoRecordSignsNothingEvenFromGenesis) {
  start(0);
  newcomer.json(join_words({"--peer", peer}));
  const node::Home home{newcomer.home};
  std::filesystem::copy_file(old_home.signing_key_file(), home.signing_key_file());
  Invocation running(newcomer.at_home({"node", "--json"}));
  expect_to_follow(running);
  EXPECT_TRUE(eventually([&] { return running.errors().contains("signing.record is missing"); })) << running.errors();
  EXPECT_FALSE(exists(home.signing_record_file()));
}

TEST_F(Joining, RefusesBadOptionsBeforeItMakesAHome) {
  start(0);
  EXPECT_THAT(newcomer.failure({"join"}), HasSubstr("--genesis"));
  EXPECT_THAT(newcomer.failure(join_words({"--peer", peer, "--trust", "12"})), HasSubstr("HEIGHT:HASH"));
  EXPECT_THAT(newcomer.failure(join_words({"--trust", "12:" + Hash{}.hex()})), HasSubstr("--seed"));
  EXPECT_FALSE(std::filesystem::exists(newcomer.home));
  const User other{scratch / "other"};
  other.json({"init"});
  EXPECT_THAT(other.failure(join_words({})), HasSubstr("another genesis"));
}

using Backups = NetworkTest;

TEST_F(Backups, OfARunningProducerRestoreWithoutASecondSignature) {
  start(4);
  const User patient = user(3);
  const node::Home home{patient.home};
  const std::string item = patient.post("Kept");
  const auto backup = scratch / "backups" / "first";
  const uint64_t height = number_at(patient.json({"backup", backup}), "height");
  EXPECT_THAT(patient.failure({"backup", backup}), HasSubstr("exists"));
  EXPECT_TRUE(User{backup}.json({"verify"}).at("sound").as_bool());
  EXPECT_FALSE(exists(node::Home{backup}.signing_key_file()) || exists(node::Home{backup}.signing_record_file()));
  EXPECT_TRUE(std::filesystem::is_empty(home.snapshots_folder()));
  EXPECT_THAT(patient.failure({"restore", backup}), HasSubstr("move it away"));

  catch_up(3, boost::json::object{{"height", height + 10}});
  devnet->nodes()[3].process->signal(SIGKILL);
  ASSERT_TRUE(devnet->nodes()[3].process->wait(std::chrono::minutes(1)));
  std::filesystem::remove_all(home.data_folder());
  const Bytes record = read_file(home.signing_record_file(), 4096).value();
  EXPECT_EQ(number_at(patient.json({"restore", backup}), "height"), height);
  EXPECT_EQ(read_file(home.signing_record_file(), 4096).value(), record);

  Invocation restarted(patient.at_home({"node", "--json"}));
  restarted.early_json();
  EXPECT_EQ(text_at(patient.json({"item", item}), "title"), "Kept");
  // With another node gone, blocks need the restored one to sign.
  devnet->nodes()[0].process->signal(SIGKILL);
  EXPECT_NE(user(1).post("After"), item);
  EXPECT_FALSE(read_file(devnet->nodes()[1].log_file(), 1U << 24U).value().contains("signed twice"));
}

}  // namespace
}  // namespace crosscheck::cli
