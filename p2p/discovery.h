#pragma once

#include <random>

#include "crosscheck/v1/discovery.pb.h"
#include "p2p/links.h"
#include "p2p/lookup.h"

namespace crosscheck::p2p {

/// Where discovery puts a node.
Position position_of(const NodeId& node);

v1::Contact encode_contact(const Contact& contact);
Result<Contact> decode_contact(const v1::Contact& wire);

/// Kademlia over node ids: it keeps the routing table, searches it out, and answers others.
///
/// The table holds only nodes that this one has dialled and found to have their key, so hearsay is never passed on. A
/// caller is listed at the address that it called from, once a call back has reached it there.
class Discovery {
 public:
  static constexpr Time question_timeout{5000};
  static constexpr size_t max_lookups = 16;

  /// How it reaches nodes that may not be peers. Neither call comes back into discovery before it returns.
  class Courier {
   public:
    virtual ~Courier() = default;

    /// On any link to that node, or else on a new visit.
    virtual void deliver(const PeerAddress& address, Channel channel, SharedBytes message) = 0;
    /// Dials it, unless this node has done so and is still connected.
    virtual void probe(const PeerAddress& address) = 0;
  };
  using Found = std::function<void(const std::vector<Located>&)>;

  /// `settings` and `courier` outlive it.
  Discovery(const NodeId& self, const OverlaySettings& settings, Courier& courier, uint64_t seed, Time now);

  /// From the address book.
  void remember(const Contact& contact, Time seen);
  void greeted(const Link& link, Time now);
  /// A dial failed.
  void unreachable(const PeerAddress& address, const std::string& reason, Time now);
  void forget(const NodeId& node) { table_.remove(position_of(node)); }

  /// Gives the answer to send back, if any. An error means that the sender broke the protocol.
  Result<SharedBytes> receive(const NodeId& sender, const IpAddress& ip, ByteView bytes, Time now);
  void tick(Time now);

  /// False, and `found` is never called, if too many searches are under way.
  bool find_nearest(const Position& target, Found found, Time now);
  const RoutingTable& table() const { return table_; }

 private:
  struct Search {
    Lookup lookup;
    Found found;
  };
  struct Question {
    uint64_t search;
    Located asked;
    Time deadline;
  };

  bool may_list(const Contact& contact) const;
  bool knows_a_live_node() const;
  SharedBytes answer(uint64_t number, const Position& target, const NodeId& asker, const IpAddress& ip) const;
  Verdict take_answer(const v1::DiscoveryMessage& message, const NodeId& sender, const IpAddress& ip, Time now);
  void refresh(Time now);
  void advance(uint64_t search, Time now);

  NodeId self_;
  const OverlaySettings* settings_;
  Courier* courier_;
  std::mt19937_64 random_;
  RoutingTable table_;
  std::map<uint64_t, Search> searches_;
  std::map<uint64_t, Question> questions_;
  uint64_t next_number_ = 1;
  Time next_refresh_;
  Time refresh_wait_{1000};
  uint64_t refreshes_ = 0;
  /// By seed. A failure is logged when it differs from the one before.
  std::map<NodeId, std::string> seed_failures_;
};

}  // namespace crosscheck::p2p
