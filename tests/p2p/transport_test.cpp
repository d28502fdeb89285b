#include "p2p/transport/transport.h"

#include <gtest/gtest.h>

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <future>
#include <set>

#include "core/files.h"
#include "core/hash.h"
#include "p2p/overlay.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::p2p {
namespace {

/// State that other threads change and a test waits on.
class Watched {
 public:
  void change(const std::function<void()>& action) {
    const std::scoped_lock lock(mutex_);
    action();
    changed_.notify_all();
  }
  bool wait(const std::function<bool()>& condition) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::seconds(30), condition);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
};

NodeSecret secret_named(std::string_view name) { return {sha256(name).bytes}; }

TransportSettings calling(const PeerAddress& address) {
  return {.overlay = {.persistent = {address}, .discovers = false}};
}

struct Station final : TransportListener, Watched {
  explicit Station(std::string_view name, TransportSettings settings = {}) : id(node_id_of(secret_named(name))) {
    if (settings.chain_id.empty()) settings.chain_id = "test-chain";
    settings.secret = secret_named(name);
    settings.listen_host = "127.0.0.1";
    transport = std::move(Transport::listen(settings).value());
    transport->start(*this);
  }

  void peer_up(PeerId peer) override {
    change([&] {
      peers.insert(peer);
      ++connections;
    });
  }
  void peer_down(PeerId peer) override {
    change([&] { peers.erase(peer); });
  }
  void received(PeerId, Channel channel, SharedBytes message) override {
    change([&] { inbox.emplace_back(channel, *message); });
  }
  void told(PeerId, const NodeId&, const SharedBytes& message) override { received({}, Channel::credibility, message); }

  PeerAddress address() const { return {id, "127.0.0.1", transport->port()}; }
  /// Waits until it has had that many connections, and exactly one is up.
  PeerId peer(int connections_so_far = 1) {
    PeerId found{};
    EXPECT_TRUE(wait([&] {
      if (!peers.empty()) found = *peers.begin();
      return connections >= connections_so_far && peers.size() == 1;
    }));
    return found;
  }
  void send(Channel channel, const Bytes& bytes) { transport->send(peer(), channel, std::make_shared<Bytes>(bytes)); }

  NodeId id;
  std::set<PeerId> peers;
  int connections = 0;
  std::vector<std::pair<Channel, Bytes>> inbox;
  std::unique_ptr<Transport> transport;
};

class LogLines final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  bool wait_for(std::string_view text) {
    return watched_.wait([&] { return lines_.contains(text); });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    watched_.change([&] { lines_.append(message.payload.data(), message.payload.size()); });
  }
  void flush_() override {}

  Watched watched_;
  std::string lines_;
};

class Transports : public ::testing::Test {
 protected:
  Transports() {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", log));
    spdlog::set_level(spdlog::level::debug);
  }

  std::shared_ptr<LogLines> log = std::make_shared<LogLines>();
};

TEST(NodeIds, AreEd25519PublicKeys) {
  // RFC 8032, section 7.1, test 1.
  const auto secret = from_hex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60").value_or("");
  EXPECT_EQ(node_id_of(NodeSecret::of(secret)).hex(),
            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
}

TEST_F(Transports, CarryShortAndLongMessagesBothWays) {
  Station server("server");
  Station client("client", calling(server.address()));
  const Bytes block = random_bytes(3'000'000);
  client.send(Channel::blocks, block);
  client.send(Channel::blocks, "");
  server.send(Channel::consensus, "vote");
  EXPECT_TRUE(server.wait(
      [&] { return server.inbox == decltype(server.inbox){{Channel::blocks, block}, {Channel::blocks, ""}}; }));
  EXPECT_TRUE(client.wait([&] { return client.inbox == decltype(client.inbox){{Channel::consensus, "vote"}}; }));
}

TEST_F(Transports, LetAVoteOvertakeTransactionsThatWereQueuedBeforeIt) {
  Station server("server");
  Station client("client", calling(server.address()));
  client.peer();
  std::promise<void> queued;
  client.transport->with_overlay([all = queued.get_future().share()](Overlay&, Time) { all.wait(); });
  for (int count = 0; count < 4; ++count) client.send(Channel::transactions, Bytes(size_t{1} << 20U, 'x'));
  client.send(Channel::consensus, "vote");
  queued.set_value();
  ASSERT_TRUE(server.wait([&] { return server.inbox.size() == 5; }));
  EXPECT_EQ(server.inbox.front().first, Channel::consensus);
}

TEST_F(Transports, ReconnectAfterADisconnectAndAfterARestart) {
  auto server = std::make_unique<Station>("server");
  const PeerAddress address = server->address();
  Station client("client", calling(address));
  const PeerId first = client.peer();
  server->transport->disconnect(server->peer(), "a test");
  EXPECT_NE(client.peer(2), first);

  server.reset();
  EXPECT_TRUE(log->wait_for("cannot reach peer"));
  Station restarted("server", {.listen_port = address.port});
  restarted.send(Channel::consensus, "back");
  EXPECT_TRUE(client.wait([&] { return client.inbox.size() == 1; }));
}

TEST_F(Transports, ASecondCallFromOneNodeReplacesTheFirst) {
  Station server("server");
  Station stalled("client", calling(server.address()));
  const PeerId first = server.peer();
  stalled.transport->stop();
  const Station restarted("client", calling(server.address()));
  EXPECT_NE(server.peer(2), first);
}

TEST_F(Transports, RefuseAnotherChain) {
  const Station server("server", {.chain_id = "other-chain"});
  Station client("client", calling(server.address()));
  EXPECT_TRUE(log->wait_for("it is on the chain \"other-chain\""));
  EXPECT_TRUE(client.wait([&] { return client.connections == 0; }));
}

TEST_F(Transports, RefuseANodeWithAnotherKey) {
  const Station impostor("impostor");
  Station client("client", calling({node_id_of(secret_named("server")), "127.0.0.1", impostor.transport->port()}));
  EXPECT_TRUE(log->wait_for("has the id " + impostor.id.hex()));
  EXPECT_TRUE(client.wait([&] { return client.connections == 0; }));
}

TEST_F(Transports, TurnAwayGuestsPastTheLimit) {
  Station server("server", {.overlay = {.discovers = false, .max_inbound = 1}});
  const Station first("first", calling(server.address()));
  server.peer();
  const Station second("second", calling(server.address()));
  EXPECT_TRUE(log->wait_for("no room for more peers"));
  EXPECT_TRUE(server.wait([&] { return server.connections == 1; }));
}

TEST_F(Transports, MeetThroughASeedAndThenThroughTheAddressBook) {
  const testing::ScratchFolder folder;
  const auto book = folder.path() / "address.book";
  ASSERT_TRUE(replace_file(book, "\xff"));
  auto seed = std::make_unique<Station>("seed", TransportSettings{.overlay = {.max_outbound = 0, .max_inbound = 0}});
  Station first("first", {.overlay = {.seeds = {seed->address()}, .max_outbound = 0}});
  {
    Station second("second", {.address_book_file = book, .overlay = {.seeds = {seed->address()}}});
    EXPECT_TRUE(log->wait_for("it is damaged"));
    first.peer();
    ASSERT_TRUE(second.wait([&] { return second.connections > 0; }));
  }
  seed.reset();
  const Station again("second", {.address_book_file = book});
  first.peer(2);
}

TEST_F(Transports, BanAPeerThatIsBlamedTwice) {
  Station server("server");
  const Station client("client", calling(server.address()));
  server.transport->disconnect(server.peer(), "a lie");
  server.transport->disconnect(server.peer(2), "a lie");
  EXPECT_TRUE(log->wait_for("ended: it is banned"));
  EXPECT_TRUE(server.wait([&] { return server.connections == 2; }));
}

TEST_F(Transports, CarryAMessageToANodeThatIsNoPeer) {
  Station server("server", {.overlay = {.max_outbound = 0, .max_inbound = 0}});
  const Station client("client", {.overlay = {.max_outbound = 0, .max_inbound = 0}});
  client.transport->with_overlay([&](Overlay& overlay, Time now) {
    const Contact contact{server.id, *IpAddress::parse("127.0.0.1"), server.transport->port()};
    overlay.tell(contact, std::make_shared<Bytes>("a sum"), now);
  });
  EXPECT_TRUE(server.wait([&] { return server.inbox == decltype(server.inbox){{Channel::credibility, "a sum"}}; }));
  EXPECT_TRUE(server.wait([&] { return server.connections == 0; }));
}

TEST_F(Transports, NameAPortThatIsTaken) {
  const Station server("server");
  const auto second = Transport::listen({.listen_host = "127.0.0.1", .listen_port = server.transport->port()});
  ASSERT_FALSE(second);
  EXPECT_TRUE(second.error().detail.contains(std::to_string(server.transport->port())));
}

}  // namespace
}  // namespace crosscheck::p2p
