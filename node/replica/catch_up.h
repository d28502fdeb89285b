#pragma once

#include "node/replica/assembly.h"
#include "node/replica/intake.h"

namespace crosscheck::node {

/// Fetches final blocks, one at a time, from peers that say they are ahead.
///
/// A claimed height is only a hint of whom to ask: consensus goes on meanwhile, a block counts only with its
/// certificate, and the peer that answered fastest is asked next. So a liar costs one timeout.
class CatchUp {
 public:
  struct Final {
    Block block;
    v1::Certificate certificate;
  };

  CatchUp(p2p::Network& network, const Chain& chain, const Mempool& mempool, Intake& intake)
      : network_(&network), chain_(&chain), mempool_(&mempool), intake_(&intake) {}

  /// The peer is deciding this height.
  void peer_at(p2p::PeerId peer, Height height);
  void peer_down(p2p::PeerId peer);
  Verdict take(p2p::PeerId peer, v1::FinalBlock& answer, p2p::Time now);
  void offer(const Hash& leaf, const SharedTransaction& transaction);

  /// The next block, once it is whole. Its certificate has been verified.
  std::optional<Final> take_complete();
  /// The chain has moved on by one block, which came from here or from consensus.
  void committed(bool fetched);
  /// Sends the request that is due, and says when to call it again. With `nearly_there`, consensus has a moment to
  /// finish by itself.
  p2p::Time advance(p2p::Time now, bool nearly_there);

  /// Whether the latest block was fetched, and a peer that has not failed has several more.
  bool is_behind() const;

 private:
  struct Peer {
    Height height;
    /// How long its last answer took, with a whole timeout added for each failure since.
    p2p::Time delay;
  };
  struct Request {
    p2p::PeerId peer;
    p2p::Time sent;
  };
  struct Pending {
    Assembly assembly;
    v1::Certificate certificate;
  };

  std::optional<p2p::PeerId> best_peer() const;

  p2p::Network* network_;
  const Chain* chain_;
  const Mempool* mempool_;
  Intake* intake_;
  std::map<p2p::PeerId, Peer> peers_;
  std::optional<p2p::Time> behind_since_;
  std::optional<Request> request_;
  std::optional<Pending> pending_;
  bool fetched_latest_ = false;
};

}  // namespace crosscheck::node
