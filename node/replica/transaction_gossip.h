#pragma once

#include <deque>
#include <map>

#include "crosscheck/v1/peer.pb.h"
#include "node/replica/intake.h"
#include "p2p/allowance.h"
#include "p2p/gossip.h"

namespace crosscheck::node {

/// Spreads the mempool: announces ids in batches, asks for the bodies that p2p::Gossip picks, and answers such
/// requests.
///
/// A peer may drop an announcement, or refuse a body that it could take a block later. So whatever stays in the mempool
/// is announced again, in turn and at a bounded rate.
class TransactionGossip {
 public:
  TransactionGossip(const Clock& clock, p2p::Network& network, const Mempool& mempool, Intake& intake);

  void peer_up(p2p::PeerId peer, Height height);
  void peer_down(p2p::PeerId peer);
  void announce(const TransactionId& id, std::optional<p2p::PeerId> source) { fresh_.push_back({id, source}); }

  Verdict take(p2p::PeerId peer, const v1::Announcement& announcement);
  Verdict take(p2p::PeerId peer, const v1::GossipRequest& request);
  Verdict take(p2p::PeerId peer, v1::GossipAnswer& answer);

  /// Sends what is due, and says when to call it again.
  p2p::Time advance(p2p::Time now, Height height);

 private:
  struct Fresh {
    TransactionId id;
    std::optional<p2p::PeerId> source;
  };

  struct Announced {
    TransactionId id;
    p2p::Time due_again;
  };

  /// False if the peer's allowance is spent.
  bool has_allowance(p2p::PeerId peer) const;
  void spend(p2p::PeerId peer, size_t cost_bytes);
  void announce_fresh(p2p::Time now, Height height);
  void announce_again(p2p::Time now, Height height);
  void send_announcements(p2p::PeerId peer, Height height, std::span<const TransactionId> ids);

  const Clock* clock_;
  p2p::Network* network_;
  const Mempool* mempool_;
  Intake* intake_;
  p2p::Gossip gossip_;
  std::map<p2p::PeerId, p2p::Allowance> peers_;
  std::vector<Fresh> fresh_;
  p2p::Time next_announcement_{0};
  /// Oldest first.
  std::deque<Announced> announced_;
  p2p::Time next_repeat_{0};
};

}  // namespace crosscheck::node
