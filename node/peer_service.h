#pragma once

#include "node/replica/chain_store.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// A protocol beside consensus, which sends by p2p::Network on Channel::exchange. The node makes all these calls from
/// one thread that is the service's alone, so it may read the disk. An exception stops the node.
class PeerService {
 public:
  static constexpr p2p::Time tick_interval{50};

  virtual ~PeerService() = default;

  virtual void peer_up(p2p::PeerId peer, p2p::Time now) = 0;
  virtual void peer_down(p2p::PeerId peer, p2p::Time now) = 0;
  virtual void receive(p2p::PeerId peer, ByteView message, p2p::Time now) = 0;
  virtual void tick(p2p::Time now) = 0;
  /// The store holds this block, and perhaps later ones.
  virtual void committed(const CommittedBlock& committed, p2p::Time now) = 0;
};

}  // namespace crosscheck::node
