#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <map>
#include <vector>

#include "core/ids.h"
#include "p2p/network.h"

namespace crosscheck::p2p {

struct GossipLimits {
  /// For each peer. Announcements past this are dropped.
  size_t queued_ids = 131'072;
  size_t open_requests = 4;
  size_t ids_per_request = 1024;
  Time timeout{2000};
  /// For all peers together, those that have gone included: answers that are still being dealt with. At this many,
  /// nothing more is asked.
  size_t unsettled_answers = 64;
};

/// Decides whom to ask for the transactions that peers announce.
///
/// An id is asked of one peer at a time, so a body normally arrives once. Its other announcers are remembered, and if
/// the first does not deliver, the next is asked: a silent or lying peer delays an id by one timeout. No id is ever
/// marked as bad, since a forged copy shares it with the real one. Memory is bounded for each peer by the limits.
class Gossip {
 public:
  /// Whether the node has no need of this id.
  using IsHeld = std::function<bool(const TransactionId&)>;

  struct Request {
    PeerId peer;
    uint64_t number;
    std::vector<TransactionId> ids;
  };

  Gossip(GossipLimits limits, IsHeld is_held) : limits_(limits), is_held_(std::move(is_held)) {}

  /// The peer admitted these while deciding `height`, so they are not asked for until this node has come as far.
  void announced(PeerId peer, Height height, std::span<const TransactionId> ids);
  void peer_down(PeerId peer);

  /// Ends overdue requests, and gives those to send now.
  std::vector<Request> poll(Time now, Height height);

  /// An answer to the first `covered` ids has come. False unless that request was waiting for one. It stays open,
  /// with no timeout, until settle(): a node that is slow to check bodies thus asks for fewer.
  bool answered(PeerId peer, uint64_t number, size_t covered);
  /// The bodies have been dealt with. Ids that are still not held go to their other announcers.
  void settle(uint64_t number);

 private:
  struct Offer {
    TransactionId id;
    Height height;
  };
  struct Peer {
    std::deque<Offer> queue;
    size_t open_requests = 0;
  };
  struct Open {
    PeerId peer;
    std::vector<TransactionId> ids;
    Time deadline;
    std::optional<size_t> covered;
  };

  std::vector<TransactionId> take_batch(PeerId id, Peer& peer, Height height);
  bool requeue(PeerId peer, const TransactionId& id);

  GossipLimits limits_;
  IsHeld is_held_;
  std::map<PeerId, Peer> peers_;
  std::map<uint64_t, Open> open_;
  /// For each id in an open request, who else announced it.
  boost::unordered_flat_map<TransactionId, std::vector<PeerId>> fallbacks_;
  size_t unsettled_answers_ = 0;
  uint64_t next_number_ = 1;
};

}  // namespace crosscheck::p2p
