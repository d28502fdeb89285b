#pragma once

#include <map>
#include <set>

#include "consensus/statement.h"
#include "core/block.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// A proposed block that this node holds whole and has found valid.
struct HeldBlock {
  Hash hash;
  /// Set if this node built it, so that no peer can have it yet.
  p2p::SharedBytes outline;
};

/// Tells each peer this node's height, and passes every statement and held block on to the peers at that height. A
/// peer that arrives late gets all of them then, so nobody buffers for heights to come.
class Relay {
 public:
  static constexpr size_t max_statements_per_update = 1024;
  static constexpr size_t max_blocks_per_update = 1024;

  explicit Relay(p2p::Network& network) : network_(&network) {}

  void peer_up(p2p::PeerId peer) { peers_.try_emplace(peer); }
  void peer_down(p2p::PeerId peer) { peers_.erase(peer); }
  bool knows(p2p::PeerId peer) const { return peers_.contains(peer); }
  size_t peers() const { return peers_.size(); }

  void peer_at(p2p::PeerId peer, Height height);
  /// The peer sent a statement that the tally holds, so it needs no copy.
  void heard_from(p2p::PeerId peer, const Signature& signature) { peers_.at(peer).progress.heard.insert(signature); }

  /// Forgets what was sent: for a new height, and now and then within one, in case a message was dropped.
  void start_over(bool new_height);
  /// Sends what is new. Within a height both lists only grow.
  void flush(Height height, std::span<const consensus::Signed> statements, std::span<const HeldBlock> blocks);

 private:
  struct Progress {
    bool height_sent = false;
    size_t statements_sent = 0;
    size_t blocks_sent = 0;
    std::set<Signature> heard;
  };
  struct Peer {
    Height height;
    Progress progress;
    /// Outlines go unasked only the first time through the list.
    size_t blocks_pushed = 0;
  };

  void send_update(p2p::PeerId id, Peer& peer, Height height, std::span<const consensus::Signed> statements,
                   std::span<const HeldBlock> blocks);

  p2p::Network* network_;
  std::map<p2p::PeerId, Peer> peers_;
};

}  // namespace crosscheck::node
