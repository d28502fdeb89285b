#pragma once

#include <deque>
#include <random>

#include "p2p/links.h"
#include "p2p/routing_table.h"

namespace crosscheck::p2p {

/// Decides whom to dial as a peer, and when to try again.
///
/// Outbound slots go to random nodes of the routing table, two from one subnet at most. The sides of a long partition
/// would fill them from among themselves and never meet again, so lost peers are dialled even then. Those that return
/// get two places of their own: were they to take slots back, an attacker could gain slots by leaving and returning.
class DialPlanner {
 public:
  static constexpr size_t slots_for_subnet = 2;
  static constexpr size_t returning_places = 2;

  struct Call {
    PeerAddress address;
    Link::Kind kind;
  };
  using IsBarred = std::function<bool(const NodeId&, const IpAddress&)>;

  DialPlanner(size_t slots, uint64_t seed) : slots_(slots), random_(seed) {}

  void add_persistent(const PeerAddress& address);
  bool is_persistent(const NodeId& node) const { return persistent_.contains(node); }

  std::vector<Call> plan(const Links& links, const RoutingTable& table, const IsBarred& is_barred, Time now);
  /// For a link that was dialled as a peer. `is_lost` unless this node chose to end it.
  void ended(const Link& link, bool is_lost, const std::string& reason, Time now);
  /// A peer that returned, and must make way for a later one.
  static std::optional<PeerId> surplus(const Links& links, Time now);

 private:
  struct Retry {
    unsigned failures = 0;
    Time due{0};
    /// A failure is logged when it differs from the one before.
    std::string last_failure;
  };

  void fill_slots(const RoutingTable& table, const std::function<bool(const Contact&)>& is_callable,
                  std::vector<IpAddress> taken, std::vector<Call>& calls, Time now);
  Retry retry_of(const NodeId& node) const;

  size_t slots_;
  std::mt19937_64 random_;
  std::map<NodeId, PeerAddress> persistent_;
  /// The latest, as many as there are slots.
  std::deque<Contact> lost_;
  std::map<NodeId, Retry> retries_;
  RateLimit<4, 16> pace_;
};

}  // namespace crosscheck::p2p
