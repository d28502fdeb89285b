#include "node/snapshot/fetch.h"

#include <spdlog/spdlog.h>

#include "node/snapshot/cutting.h"
#include "node/snapshot/server.h"
#include "p2p/sim/mesh.h"
#include "tests/sync/growing_home.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr size_t fetcher = 0;

/// A newcomer and three real servers of one store, each with a folder of its own, on a made-up network.
class Fetching : public ::testing::Test, private p2p::sim::Mesh::Listener {
 protected:
  struct Port final : p2p::Network {
    Port(Fetching& owner, size_t number) : test(&owner), node(number) {}

    void send(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes bytes) override {
      v1::SnapshotMessage message;
      message.ParseFromString(*bytes);
      if (node != fetcher && test->filter && !test->filter(node, message)) return;
      if (message.has_piece()) ++test->pieces_sent[node];
      test->mesh.send(node, peer, channel, std::make_shared<const Bytes>(message.SerializeAsString()));
    }
    void disconnect(p2p::PeerId peer, std::string /*reason*/) override {
      if (const auto other = test->mesh.far_end(node, peer)) test->blamed.push_back(*other);
      test->mesh.cut(peer);
    }

    Fetching* test;
    size_t node;
  };

  Fetching() {
    spdlog::set_level(spdlog::level::off);
    old.snapshot_at(30);
    old.snapshot_at(50);
    old.grow_to(60);
    trust(55);
    for (size_t node = 0; node <= 3; ++node) ports.emplace_back(*this, node);
    for (size_t node = 1; node <= 3; ++node) {
      std::filesystem::copy(old.home.snapshots_folder(), folder_of(node));
      servers.try_emplace(node, ports[node], *old.store, folder_of(node));
    }
  }

  std::filesystem::path folder_of(size_t node) const { return scratch / std::to_string(node); }
  void trust(uint64_t height) { trusted = {{height}, Hash::of(old.store->block_summary({height})->hash())}; }

  void start() {
    mesh.isolate(fetcher);
    fetch.emplace(ports[fetcher], std::string(test_chain_id), trusted, download, timeline.now());
    for (const auto& [node, server] : servers) mesh.link(fetcher, node);
  }
  void run_until(const std::function<bool()>& condition) {
    while (!condition() && !fetch->outcome() && timeline.now() < 10min) {
      timeline.step(timeline.now() + 50ms);
      for (auto& [node, server] : servers) server.advance(timeline.now());
      fetch->advance(timeline.now());
    }
  }
  Verdict finish() {
    run_until([] { return false; });
    return fetch->outcome().value();
  }
  void expect_snapshot_of(uint64_t height) {
    ASSERT_EQ(complaint(finish()), "it succeeded");
    ASSERT_TRUE(restore_store(fetch->file(), old.genesis, scratch / "store", small_cache_bytes, [](auto, auto) {}));
    EXPECT_EQ(Store::open(scratch / "store", old.genesis, small_cache_bytes).value()->state_root().view(),
              old.store->block_summary({height})->state_root());
  }
  /// Leaves one server as the only one with a snapshot of height 50, and lets `forge` make it.
  void forge_for(size_t liar, const std::function<void(SnapshotSource&)>& forge) {
    for (const auto& [node, server] : servers) std::filesystem::remove(folder_of(node) / "50.snapshot");
    GrowingHome twin;
    twin.grow_to(50);
    const auto state = twin.store->snapshot()->scan("", "", SIZE_MAX);
    const Block next = twin.grow_by_one()->block;
    const auto read_shard = [&](uint8_t shard) {
      Bytes entries;
      for (const auto& [key, value] : state) {
        if (sha256(key).bytes[0] == shard) append_state_entry(entries, key, value);
      }
      return entries;
    };
    SnapshotSource source{next.header, next.parent_commit, short_lifetime, read_shard,
                          [&](Height height) -> Result<Bytes> { return twin.store->encoded_block(height).value(); }};
    forge(source);
    const auto file = SnapshotFile::create(folder_of(liar) / "50.snapshot");
    cut_snapshot(source, [&](uint32_t number, ByteView piece) { file->append(number, piece); }).value();
  }

  /// The servers that are slow send one piece in each `interval`.
  void trickle(p2p::Time interval, const std::function<bool(size_t server)>& is_slow) {
    filter = [this, interval, is_slow, due = std::map<size_t, p2p::Time>()](size_t server,
                                                                            v1::SnapshotMessage& message) mutable {
      if (!is_slow(server) || message.piece().number() == manifest_piece) return true;
      due[server] = std::max(due[server], timeline.now()) + interval;
      timeline.after(due[server] - timeline.now(), [this, server, bytes = message.SerializeAsString()] {
        mesh.send(server, mesh.link_between(fetcher, server).value(), p2p::Channel::snapshot,
                  std::make_shared<const Bytes>(bytes));
      });
      return false;
    };
  }

  GrowingHome old;
  testing::ScratchFolder scratch;
  std::filesystem::path download = scratch / "download";
  TrustedHeader trusted;
  p2p::sim::Timeline timeline{1};
  p2p::sim::Mesh mesh{timeline, *this};
  std::deque<Port> ports;
  std::map<size_t, SnapshotServer> servers;
  std::optional<SnapshotFetch> fetch;
  /// Says whether a server's message goes, and may change it.
  std::function<bool(size_t server, v1::SnapshotMessage&)> filter;
  std::map<size_t, size_t> pieces_sent;
  std::vector<size_t> blamed;

 private:
  void peer_up(size_t node, p2p::PeerId peer) override {
    if (node == fetcher) fetch->peer_up(peer, timeline.now());
  }
  void peer_down(size_t node, p2p::PeerId peer) override {
    node == fetcher ? fetch->peer_down(peer) : servers.at(node).peer_down(peer);
  }
  void received(size_t node, p2p::PeerId peer, ByteView message) override {
    node == fetcher ? fetch->receive(peer, message, timeline.now()) : servers.at(node).receive(peer, message);
  }
};

TEST_F(Fetching, TakesTheLatestSnapshotFromAllPeers) {
  start();
  expect_snapshot_of(50);
  for (size_t node = 1; node <= 3; ++node) EXPECT_GT(pieces_sent[node], 1);
  EXPECT_THAT(blamed, IsEmpty());
}

TEST_F(Fetching, FollowsParentsDownFromAFarHeader) {
  old.grow_to(50 + max_headers_per_message + 10);
  trust(old.store->height().value);
  start();
  expect_snapshot_of(50);
}

TEST_F(Fetching, PassesOverASnapshotThatTheTrustedHeaderDoesNotCover) {
  trust(50);
  start();
  expect_snapshot_of(30);
}

TEST_F(Fetching, SurvivesABadPieceAndALostPeer) {
  filter = [&](size_t server, v1::SnapshotMessage& message) {
    if (message.piece().number() == manifest_piece) return true;
    if (server == 1) message.mutable_piece()->mutable_content()->back() ^= 1;
    if (server == 2 && pieces_sent[2] >= 2) mesh.isolate(2);
    return true;
  };
  start();
  expect_snapshot_of(50);
  EXPECT_FALSE(mesh.link_between(fetcher, 2));
  EXPECT_THAT(blamed, ElementsAre(1));
}

TEST_F(Fetching, DoesNotWaitForAPeerThatFallsSilent) {
  filter = [](size_t server, v1::SnapshotMessage& message) { return server != 1 || message.has_offers(); };
  start();
  expect_snapshot_of(50);
  EXPECT_LT(timeline.now(), SnapshotFetch::answer_timeout);
  EXPECT_THAT(blamed, IsEmpty());
}

TEST_F(Fetching, GivesUpASnapshotThatItsOnlyPeerWithholds) {
  forge_for(1, [](SnapshotSource&) {});
  filter = [](size_t server, v1::SnapshotMessage& message) { return server != 1 || message.piece().number() < 5; };
  start();
  expect_snapshot_of(30);
}

TEST_F(Fetching, GivesUpASnapshotThatItsOnlyPeerTrickles) {
  forge_for(1, [](SnapshotSource&) {});
  trickle(SnapshotFetch::answer_timeout - 1s, [](size_t server) { return server == 1; });
  start();
  expect_snapshot_of(30);
  EXPECT_LT(timeline.now(), 2 * SnapshotFetch::answer_timeout);
  EXPECT_THAT(blamed, IsEmpty());
}

TEST_F(Fetching, OutwaitsManyPeersThatOfferWhatTheyNeverSend) {
  filter = [made_up = 0](size_t server, v1::SnapshotMessage& message) mutable {
    if (server != 1) return true;
    if (!message.has_offers()) return false;
    v1::SnapshotOffer& offer = *message.mutable_offers()->mutable_offers(0);
    offer.set_height(54);
    offer.set_manifest_hash(sha256(std::to_string(++made_up)).str());
    message.mutable_offers()->mutable_offers()->RemoveLast();
    return true;
  };
  start();
  mesh.isolate(2);
  mesh.isolate(3);
  for (int liar = 0; liar < 6; ++liar) mesh.link(fetcher, 1);
  run_until([&] { return timeline.now() > 1s; });
  mesh.link(fetcher, 2);
  expect_snapshot_of(50);
  EXPECT_GT(timeline.now(), SnapshotFetch::patience);
}

TEST_F(Fetching, EndsOnASlowLinkThoughPeersOfferDifferentSnapshots) {
  forge_for(1, [](SnapshotSource&) {});
  std::filesystem::remove(folder_of(1) / "30.snapshot");
  std::filesystem::remove(folder_of(3) / "30.snapshot");
  trickle(1s, [](size_t /*server*/) { return true; });
  start();
  EXPECT_EQ(complaint(finish()), "it succeeded");
  EXPECT_GT(timeline.now(), SnapshotFetch::answer_timeout);
}

TEST_F(Fetching, GoesOnAfterAKillThatToreAndDamagedItsFile) {
  start();
  run_until([&] { return fetch->pieces_held() >= 20; });
  const uint32_t held = fetch->pieces_held();
  const uint32_t total = fetch->manifest()->pieces();
  ASSERT_LT(held, total);
  const uint64_t size = std::filesystem::file_size(download);
  std::filesystem::resize_file(download, size - 3);
  flip_bit_in_file(download, size - 400);
  mesh.isolate(fetcher);
  pieces_sent.clear();
  start();
  expect_snapshot_of(50);
  EXPECT_LE(pieces_sent[1] + pieces_sent[2] + pieces_sent[3], total - held + 8);
}

TEST_F(Fetching, RefusesASnapshotOfAnotherHeader) {
  forge_for(1, [](SnapshotSource& source) { source.next_header.set_time_ms(1); });
  start();
  expect_snapshot_of(30);
  EXPECT_THAT(blamed, ElementsAre(1));
}

TEST_F(Fetching, RefusesAWindowThatIsOneBlockShort) {
  forge_for(2, [](SnapshotSource& source) { --source.window_blocks; });
  start();
  expect_snapshot_of(30);
  EXPECT_THAT(blamed, ElementsAre(2));
}

TEST_F(Fetching, RefusesAWindowThatHidesATransaction) {
  forge_for(3, [](SnapshotSource& source) {
    source.read_block = [read = source.read_block](Height height) -> Result<Bytes> {
      v1::Block block;
      block.ParseFromString(read(height).value());
      if (height == Height{40}) block.clear_transactions();
      return block.SerializeAsString();
    };
  });
  start();
  expect_snapshot_of(30);
  EXPECT_THAT(blamed, ElementsAre(3));
}

TEST_F(Fetching, IsServedNoUnfinishedOrDamagedSnapshot) {
  std::filesystem::rename(folder_of(1) / "50.snapshot", folder_of(1) / "50.unfinished");
  flip_bit_in_file(folder_of(2) / "50.snapshot", 100);
  std::filesystem::resize_file(folder_of(3) / "50.snapshot", 1000);
  start();
  expect_snapshot_of(30);
  EXPECT_THAT(blamed, IsEmpty());
}

TEST_F(Fetching, NamesWhatIsInItsWayAndBlamesNoPeer) {
  const auto obstacle = [&] {
    const p2p::Time began = timeline.now();
    start();
    std::string detail = complaint(finish());
    EXPECT_LT(timeline.now() - began, 10s) << detail;
    return detail;
  };
  trusted.hash.bytes[0] ^= 1;
  EXPECT_THAT(obstacle(), HasSubstr("block 55 does not have the trusted hash"));
  trusted.height = {1000};
  EXPECT_THAT(obstacle(), HasSubstr("lacks block 1000"));
  trust(30);
  EXPECT_THAT(obstacle(), HasSubstr("is of height 30: trust a block above"));
  trust(55);
  filter = [](size_t /*server*/, v1::SnapshotMessage& message) {
    for (v1::SnapshotOffer& offer : *message.mutable_offers()->mutable_offers()) offer.set_format(2);
    return true;
  };
  EXPECT_THAT(obstacle(), HasSubstr("has format 2, but this program reads format 1"));
  EXPECT_THAT(blamed, IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(download));
}

}  // namespace
}  // namespace crosscheck::node
