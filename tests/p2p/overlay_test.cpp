#include <gtest/gtest.h>

#include <spdlog/spdlog.h>

#include "core/hash.h"
#include "crosscheck/v1/peer.pb.h"
#include "p2p/sim/internet.h"

namespace crosscheck::p2p {
namespace {

using namespace std::chrono_literals;
using Host = sim::Internet::Host;

/// The addresses here are only names inside the simulation.
class Overlays : public ::testing::Test {
 protected:
  Overlays() { spdlog::set_level(spdlog::level::off); }

  /// In a subnet of its own, unless `ip` says otherwise.
  Host& join(OverlaySettings settings = {}, const std::string& ip = "") {
    if (settings.persistent.empty()) settings.seeds = {seed_.contact.address()};
    const size_t number = net_.hosts.size();
    return net_.add(ip.empty() ? fmt::format("{}.{}.0.1", 20 + number / 250, number % 250) : ip, std::move(settings));
  }
  void grow(size_t count, const OverlaySettings& settings = {}) {
    for (size_t added = 0; added < count; ++added) join(settings);
  }

  static size_t reach_of(const Host& start) {
    std::set<const Host*> reached{&start};
    for (std::vector open{&start}; !open.empty();) {
      const Host* host = open.back();
      open.pop_back();
      for (const Host* peer : std::views::values(host->peers)) {
        if (reached.insert(peer).second) open.push_back(peer);
      }
    }
    return reached.size();
  }
  static std::optional<PeerId> link_to(const Host& from, const Host& to) {
    const auto found = std::ranges::find(from.peers, &to, [](const auto& peer) { return peer.second; });
    return found == from.peers.end() ? std::nullopt : std::optional(found->first);
  }
  static bool has_dialled(const Host& host, const Host& other) {
    return std::ranges::count(host.dialled, other.contact.id, &PeerAddress::id) > 0;
  }
  static OverlaySettings calling(const Host& host) { return {.persistent = {host.contact.address()}}; }
  static SharedBytes bytes(const std::string& text) { return std::make_shared<const Bytes>(text); }

  sim::Internet net_{1};
  Host& seed_ = net_.add("11.0.0.1");
};

TEST_F(Overlays, FindEachOtherThroughASeedAndDoWithoutItAfterwards) {
  grow(100);
  net_.run_for(20s);
  seed_.stop();
  net_.run_for(5s);
  EXPECT_EQ(reach_of(net_.hosts.back()), 100);
  for (const Host& host : net_.hosts | std::views::drop(1)) EXPECT_EQ(host.overlay->counts().outbound(), 8);

  Host& restarted = net_.hosts[5];
  const Bytes book = restarted.stop();
  restarted.start();
  ASSERT_TRUE(restarted.overlay->load_address_book(book, net_.now()));
  net_.run_for(6s);
  EXPECT_EQ(restarted.overlay->counts().outbound(), 8);
}

TEST_F(Overlays, FindTheNearestNodesToAnyKeyAndTellAnyNodeById) {
  grow(150, {.max_outbound = 2});
  net_.run_for(40s);
  for (size_t round = 1; round <= 10; ++round) {
    Host& asker = net_.hosts[round];
    const Position key = sha256(std::to_string(round));
    std::map<Position, Contact> by_distance;
    for (const Host& host : net_.hosts) {
      if (&host != &asker) by_distance.emplace(distance(position_of(host.contact.id), key), host.contact);
    }
    std::vector<Located> found;
    ASSERT_TRUE(asker.overlay->find_nearest(key, [&](const auto& nearest) { found = nearest; }, net_.now()));
    Host& stranger = net_.hosts[100 + round];
    asker.overlay->tell(stranger.contact.id, bytes("a sum"), net_.now());
    net_.run_for(2s);
    EXPECT_TRUE(
        std::ranges::equal(found, by_distance | std::views::values | std::views::take(16), {}, &Located::contact));
    EXPECT_EQ(stranger.heard, (std::vector<std::pair<NodeId, Bytes>>{{asker.contact.id, "a sum"}}));
  }
}

TEST_F(Overlays, MeetAgainAfterBothSidesOfAPartitionFilledTheirSlots) {
  grow(60, {.max_outbound = 4});
  net_.run_for(30s);
  // All call the seed, so its own slots stay free, and it would join the sides by itself.
  seed_.stop();
  const auto hosts = net_.hosts | std::views::drop(1);
  for (Host& host : hosts | std::views::take(30)) host.side = 1;
  net_.run_for(2min);
  ASSERT_EQ(reach_of(hosts.back()), 30);
  for (Host& host : hosts) {
    ASSERT_GE(host.overlay->counts().outbound(), 4);
    host.side = 0;
  }
  net_.run_for(5s);
  EXPECT_EQ(reach_of(hosts.back()), 60);
  net_.run_for(15s);
  for (const Host& host : hosts) EXPECT_LE(host.overlay->counts().outbound(), 4 + DialPlanner::returning_places);
}

TEST_F(Overlays, GiveACrowdFromOneSubnetFewSlots) {
  grow(20);
  Host& victim = join();
  for (size_t number = 0; number < 60; ++number) join(calling(victim), fmt::format("66.6.{}.1", number));
  net_.run_for(30s);
  std::map<bool, size_t> crowd_by_outbound;
  const v1::ListPeersResponse list = victim.overlay->list(net_.now());
  for (const v1::ConnectedPeer& peer : list.peers()) {
    if (peer.ip().starts_with("66.6.")) ++crowd_by_outbound[peer.outbound()];
  }
  EXPECT_EQ(crowd_by_outbound[false], 8);
  EXPECT_LE(crowd_by_outbound[true], 2);
}

TEST_F(Overlays, KeepOutboundSlotsAndRoomForTrustedPeersWhenCallersFillTheRest) {
  grow(20);
  Host& own = join({.discovers = false});
  Host& full = join({.private_ids = {own.contact.id}, .max_inbound = 3});
  for (size_t number = 0; number < 10; ++number) join({.persistent = {full.contact.address()}, .discovers = false});
  net_.run_for(20s);
  EXPECT_EQ(full.overlay->counts().inbound(), 3);
  EXPECT_EQ(full.overlay->counts().outbound(), 8);
  ASSERT_TRUE(own.overlay->connect(full.contact.address(), net_.now()));
  net_.run_for(1s);
  EXPECT_TRUE(link_to(full, own));
}

TEST_F(Overlays, SpreadNoPrivateHiddenOrUnreachableNode) {
  Host& secret = net_.add("12.0.0.1", {.max_outbound = 0});
  Host& sentry = net_.add("13.0.0.1", {.persistent = {secret.contact.address(), seed_.contact.address()},
                                       .private_ids = {secret.contact.id}});
  // It asks nobody, so only the sentry could give it away.
  secret.tamper = [](v1::DiscoveryMessage& message) { message.mutable_nearest(); };
  Host& hidden = join({.persistent = {seed_.contact.address()}, .discovers = false});
  Host& indoors = join({}, "192.168.0.2");
  Host& behind_nat = join();
  behind_nat.takes_calls = false;
  Host& stranger = join();
  net_.run_for(1min);
  EXPECT_TRUE(link_to(stranger, sentry));
  EXPECT_TRUE(link_to(seed_, hidden));
  EXPECT_FALSE(has_dialled(stranger, secret) || has_dialled(stranger, hidden));
  EXPECT_EQ(hidden.dialled.size(), 1);

  // These two call everyone, and are called back. One that takes no calls can learn of them only by hearsay.
  Host& listener = join();
  listener.takes_calls = false;
  net_.run_for(20s);
  EXPECT_TRUE(has_dialled(listener, stranger));
  EXPECT_FALSE(has_dialled(listener, indoors) || has_dialled(listener, behind_nat));
}

TEST_F(Overlays, DialNoPrivateAddressThatAPublicNodeNames) {
  seed_.tamper = [](v1::DiscoveryMessage& message) {
    if (!message.has_nearest()) return;
    for (const char* ip : {"127.0.0.1", "10.0.0.1", "169.254.0.1", "fd00::1", "::ffff:192.168.0.1", "55.0.0.1"}) {
      *message.mutable_nearest()->add_contacts() = encode_contact({{sha256(ip).bytes}, *IpAddress::parse(ip), 80});
    }
  };
  const Host& host = join();
  net_.run_for(20s);
  std::set<std::string> hosts;
  for (const PeerAddress& address : host.dialled) hosts.insert(address.host);
  EXPECT_EQ(hosts, (std::set<std::string>{"11.0.0.1", "55.0.0.1"}));
  EXPECT_EQ(host.overlay->counts().known(), 1);
}

TEST_F(Overlays, OnLoopbackDialNothingElseThatTheyLearn) {
  const Host& gateway = join({}, "127.0.0.1");
  const Host& neighbour = join(calling(gateway), "127.0.0.1");
  const Host& confined = join({.persistent = {gateway.contact.address()}, .stays_on_loopback = true}, "127.0.0.1");
  net_.run_for(20s);
  EXPECT_TRUE(has_dialled(neighbour, seed_));
  EXPECT_TRUE(link_to(confined, neighbour));
  for (const PeerAddress& address : confined.dialled) EXPECT_EQ(address.host, "127.0.0.1");
}

TEST_F(Overlays, BanAtASecondBreachEvenUnderANewIdAndAcrossARestart) {
  const auto liar = [&]() -> Host& {
    return join({.persistent = {seed_.contact.address()}, .discovers = false}, "66.0.0.1");
  };
  Host& first = liar();
  net_.run_for(1s);
  const PeerId link = link_to(seed_, first).value();
  // It hangs up before its lie is found, and two parts of the node report it.
  first.stop();
  net_.run_for(1s);
  for (int report = 0; report < 2; ++report) seed_.overlay->blame(link, "it lied", net_.now());
  Host& second = liar();
  net_.run_for(1s);
  EXPECT_EQ(seed_.overlay->list(net_.now()).peers(0).points(), 60);

  second.write(link_to(second, seed_).value(), Channel::discovery, bytes("\xff"));
  net_.run_for(1s);
  const Bytes book = seed_.stop();
  seed_.start();
  ASSERT_TRUE(seed_.overlay->load_address_book(book, net_.now()));
  net_.run_for(59min);
  EXPECT_TRUE(seed_.peers.empty());
  EXPECT_EQ(seed_.overlay->list(net_.now()).bans(0).reason(), "it sent a malformed discovery message");
  net_.run_for(2min);
  EXPECT_TRUE(link_to(seed_, second));
}

TEST_F(Overlays, ForgiveRareBreachesAndBanATrustedPeerOnlyForTheOperator) {
  Host& host = join(calling(seed_));
  for (int breach = 0; breach < 3; ++breach) {
    net_.run_for(5s);
    host.overlay->blame(link_to(host, seed_).value(), "it lied", net_.now());
  }
  for (int breach = 0; breach < 3; ++breach) {
    net_.run_for(1h);
    seed_.overlay->blame(link_to(seed_, host).value(), "it lied", net_.now());
  }
  net_.run_for(5s);
  ASSERT_TRUE(link_to(host, seed_));

  ASSERT_TRUE(host.overlay->ban(seed_.contact.id.hex(), 1h, net_.now()));
  net_.run_for(2min);
  EXPECT_TRUE(host.peers.empty());
  EXPECT_EQ(host.overlay->connect(seed_.contact.address(), net_.now()).error().code, Code::not_allowed);
  ASSERT_TRUE(host.overlay->unban(seed_.contact.id.hex(), net_.now()));
  net_.run_for(6s);
  EXPECT_TRUE(link_to(host, seed_));
}

TEST_F(Overlays, AnswerAFloodOfQuestionsOnlyUpToTheRate) {
  Host& host = join({.persistent = {seed_.contact.address()}, .discovers = false});
  net_.run_for(1s);
  size_t answers = 0;
  seed_.tamper = [&](const v1::DiscoveryMessage&) { ++answers; };
  v1::DiscoveryMessage question;
  question.set_target(Position{}.str());
  for (int sent = 0; sent < 1000; ++sent) {
    host.write(link_to(host, seed_).value(), Channel::discovery, bytes(question.SerializeAsString()));
  }
  net_.run_for(1s);
  EXPECT_EQ(answers, 200);
}

TEST_F(Overlays, BoundVisitsAndKeepThemOffAPeersChannels) {
  Overlay& overlay = *seed_.overlay;
  const auto visit = [&](uint64_t number) {
    const IpAddress ip = *IpAddress::parse(fmt::format("30.{}.0.1", number));
    overlay.greeted(PeerId{number}, {sha256(ip.text()).bytes}, ip, {.is_visit = true}, Time{number});
  };
  for (uint64_t number = 1; number <= 70; ++number) visit(number);
  overlay.received(PeerId{70}, Channel::consensus, bytes(""), 1s);
  for (uint64_t number = 1; number <= 70; ++number)
    overlay.received(PeerId{number}, Channel::credibility, bytes(""), 1s);
  EXPECT_EQ(seed_.heard.size(), 63);
  EXPECT_TRUE(seed_.peers.empty());
}

TEST(Doormen, LimitAHostThenASubnetThenAll) {
  Doorman doorman;
  const auto admitted = [&](const char* pattern, Time now) {
    return std::ranges::count_if(std::views::iota(0, 250), [&](int number) {
      return doorman.admits(*IpAddress::parse(fmt::format(fmt::runtime(pattern), number)), now);
    });
  };
  EXPECT_EQ(admitted("2a00::{}", 0s), 16);
  EXPECT_EQ(admitted("11.0.0.{}", 0s), 64);
  EXPECT_EQ(admitted("12.{}.0.1", 0s) + admitted("13.{}.0.1", 0s), 400 - 64 - 16);
  EXPECT_EQ(admitted("2a00::{}", 1s), 2);
}

TEST(Reputations, StayBoundedAndKeepTheOperatorsBans) {
  Reputation reputation;
  v1::Ban ban;
  ban.set_subject("11.0.0.1");
  ban.set_until_ms(10);
  ban.set_by_operator(true);
  reputation.ban(ban);
  for (size_t breach = 0; breach < 2 * Reputation::max_records + 20; ++breach) {
    reputation.blame({sha256(std::to_string(breach / 2)).bytes}, {}, "it lied", 0s);
  }
  EXPECT_EQ(std::ranges::distance(reputation.bans(0s)), Reputation::max_records);
  EXPECT_NE(reputation.find_ban("11.0.0.1", 0s), nullptr);
}

TEST(Greetings, OfANewerFormatAreRefusedByName) {
  const Greeting greeting{"chain", 7600, true};
  EXPECT_EQ(Greeting::decode(greeting.encode(), "chain").value(), greeting);
  v1::PeerHello newer;
  newer.set_format_version(peer_format_version + 1);
  EXPECT_EQ(Greeting::decode(newer.SerializeAsString(), "chain").error().detail,
            "it speaks peer format 2, and this node only 1: upgrade this node");
}

}  // namespace
}  // namespace crosscheck::p2p
