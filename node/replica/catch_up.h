#pragma once

#include "node/replica/assembly.h"
#include "node/replica/intake.h"

namespace crosscheck::node {

/// Fetches final blocks from peers that say they are ahead, asking for the next few while one is being checked.
///
/// A claimed height is only a hint of whom to ask: consensus goes on meanwhile, and a block counts only with its
/// certificate. A peer that answers promptly is asked again. The others take turns, and a newcomer goes last. So a liar
/// costs one timeout for each turn, and gains nothing by reconnecting.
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
  /// Sends the requests that are due, and says when to call it again. With `nearly_there`, consensus has a moment to
  /// finish by itself.
  p2p::Time advance(p2p::Time now, bool nearly_there);

  /// Whether the latest block was fetched, and a peer that has not failed has several more.
  bool is_behind() const;

 private:
  struct Peer {
    Height height;
    uint64_t turn = 0;
    /// How long its last answer took, if that was prompt.
    std::optional<p2p::Time> delay;
    bool timed_out = false;
    /// How many blocks it may owe at once. It doubles with each prompt answer.
    uint64_t window = 1;
  };
  struct Request {
    p2p::PeerId peer;
    Height last_asked;
    /// Since when the chain's next block has been awaited.
    std::optional<p2p::Time> since;
    /// Answers for later heights, which cannot be checked yet.
    std::map<Height, v1::FinalBlock> early;
    size_t early_bytes = 0;
  };
  struct Pending {
    Assembly assembly;
    v1::Certificate certificate;
  };

  Verdict assemble(p2p::PeerId peer, v1::FinalBlock& answer);
  void keep_early(v1::FinalBlock& answer);
  /// Says whether there was one for the chain's next height.
  bool take_early(p2p::Time now);
  void judge(Peer& peer, p2p::Time delay);
  void fill_window();
  std::optional<p2p::PeerId> best_peer() const;

  p2p::Network* network_;
  const Chain* chain_;
  const Mempool* mempool_;
  Intake* intake_;
  std::map<p2p::PeerId, Peer> peers_;
  std::optional<p2p::Time> behind_since_;
  std::optional<Request> request_;
  std::optional<Pending> pending_;
  uint64_t turns_ = 0;
  bool fetched_latest_ = false;
};

}  // namespace crosscheck::node
