#pragma once

#include <map>
#include <set>
#include <vector>

#include "p2p/address.h"
#include "p2p/rate_limit.h"

/// What the parts of the overlay share, and what it needs from the world.
namespace crosscheck::p2p {

struct OverlaySettings {
  /// Dialled for as long as the node runs.
  std::vector<PeerAddress> persistent;
  std::vector<PeerAddress> seeds;
  /// Told to nobody. These and the persistent peers are trusted: they take no slot, and earn no ban.
  std::set<NodeId> private_ids;
  bool discovers = true;
  /// For a node that listens on loopback: it dials no other address that it learns.
  bool stays_on_loopback = false;
  size_t max_outbound = 8;
  size_t max_inbound = 64;
};

constexpr bool is_open_to_visits(Channel channel) {
  return channel == Channel::discovery || channel == Channel::credibility;
}

/// A connection. One that this node dials is a link at once; a caller's becomes one with its greeting.
struct Link {
  enum class Kind : uint8_t {
    /// Takes an outbound or inbound slot.
    ordinary,
    trusted,
    /// An outbound peer that was lost, and is dialled again although another has its slot.
    returning,
    visit
  };

  NodeId node;
  Kind kind = Kind::ordinary;
  /// Nothing for a caller.
  std::optional<PeerAddress> dialled;
  /// Unknown while a host name is being dialled.
  IpAddress ip;
  uint16_t listen_port = 0;
  bool is_greeted = false;
  Time opened{0};
  Time last_used{0};
  /// Messages that wait for the greeting.
  std::vector<std::pair<Channel, SharedBytes>> unsent;
  RateLimit<100, 200> discovery_rate;

  bool is_visit() const { return kind == Kind::visit; }
  bool is_peer() const { return is_greeted && !is_visit(); }
  /// The other side has had time to turn it away, and has not.
  bool is_settled(Time now) const { return is_greeted && now >= opened + std::chrono::seconds(5); }
};

using Links = std::map<PeerId, Link>;

/// Sockets, or a simulation of them. No call comes back into the overlay before it returns, and after hang_up() no
/// greeting is reported.
class Wires {
 public:
  virtual ~Wires() = default;

  /// Overlay::greeted() or Overlay::closed() follows within the time for a handshake.
  virtual PeerId dial(const PeerAddress& address, bool is_visit) = 0;
  virtual void write(PeerId link, Channel channel, SharedBytes message) = 0;
  virtual void hang_up(PeerId link, const std::string& reason) = 0;
};

/// Called on the transport's thread, so it must only hand the work on.
class TransportListener {
 public:
  virtual ~TransportListener() = default;

  virtual void peer_up(PeerId peer) = 0;
  virtual void peer_down(PeerId peer) = 0;
  /// The message counts against its sender until the last copy of the pointer goes. Past 16 MiB the transport stops
  /// reading from that peer. From Channel::exchange on, each channel has its own limit and drops messages past it, so
  /// that consensus never waits for them.
  virtual void received(PeerId peer, Channel channel, SharedBytes message) = 0;
  /// What a node, peer or not, sent by Overlay::tell(). Network::disconnect() takes the link, should it lie.
  virtual void told(PeerId /*link*/, const NodeId& /*sender*/, const SharedBytes& /*message*/) {}
};

}  // namespace crosscheck::p2p
