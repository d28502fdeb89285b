#pragma once

#include "crosscheck/v1/peers.pb.h"
#include "p2p/dial_planner.h"
#include "p2p/discovery.h"
#include "p2p/doorman.h"
#include "p2p/greeting.h"
#include "p2p/reputation.h"

namespace crosscheck::p2p {

/// All the policy about connections: who gets in, who is dialled, who is banned. It owns no socket, clock or thread.
/// Bans are stored, so its time counts from 1970.
class Overlay : private Discovery::Courier {
 public:
  static constexpr Time tick_interval{100};

  /// `wires` and `listener` outlive it. `seed` must be secret, or others could foresee whom it dials.
  Overlay(const NodeId& self, OverlaySettings settings, Wires& wires, TransportListener& listener, uint64_t seed,
          Time now);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  // What the wires report.

  /// Whether to shake hands with a caller.
  bool admits(const IpAddress& ip, Time now);
  void greeted(PeerId link, const NodeId& node, const IpAddress& ip, const Greeting& greeting, Time now);
  void received(PeerId link, Channel channel, SharedBytes message, Time now);
  void closed(PeerId link, const std::string& reason, Time now);
  void tick(Time now);

  /// Ends a link whose node broke the protocol or lied, and scores that, once for each link. It may have ended already.
  void blame(PeerId link, const std::string& reason, Time now);

  // For protocols between nodes that need not be peers.

  /// Searches the network for the nodes whose position_of() is nearest to `key`, this one apart. False if too many
  /// searches are under way.
  bool find_nearest(const Position& key, Discovery::Found found, Time now);
  /// Sends on Channel::credibility, to TransportListener::told(). The message may be lost, as any can.
  void tell(const Contact& contact, SharedBytes message, Time now);
  /// Searches for the node first, if need be.
  void tell(const NodeId& node, SharedBytes message, Time now);

  // For the operator.

  Result<v1::Ban> ban(const std::string& subject, Time length, Time now);
  Verdict unban(const std::string& subject, Time now);
  Verdict connect(const PeerAddress& address, Time now);
  v1::GetPeersResponse counts() const;
  v1::ListPeersResponse list(Time now) const;

  Bytes address_book(Time now) const;
  /// Takes nothing from a book that it refuses.
  Verdict load_address_book(ByteView bytes, Time now);

 private:
  struct Departed {
    NodeId node;
    IpAddress ip;
  };

  void deliver(const PeerAddress& address, Channel channel, SharedBytes message) override;
  void probe(const PeerAddress& address) override;

  Links::iterator dial(const PeerAddress& address, Link::Kind kind);
  Verdict make_room(const Link& link);
  /// Null unless some link to that node is greeted.
  Links::value_type* find_greeted(const NodeId& node);
  void hang_up(PeerId link, const std::string& reason);
  void end(PeerId link, bool is_lost, const std::string& reason);
  void drop_the_barred();
  bool is_trusted(const NodeId& node) const;
  bool is_barred(const NodeId& node, const IpAddress& ip) const;

  NodeId self_;
  OverlaySettings settings_;
  Wires* wires_;
  TransportListener* listener_;
  /// As of the call under way.
  Time now_;
  Links links_;
  /// The latest greeted links that have ended unblamed, since a liar may hang up before its lie is found.
  std::map<PeerId, Departed> departed_;
  std::deque<PeerId> departures_;
  Doorman doorman_;
  Reputation reputation_;
  DialPlanner planner_;
  Discovery discovery_;
};

}  // namespace crosscheck::p2p
