#pragma once

#include "node/replica/assembly.h"
#include "node/replica/block_sources.h"
#include "node/replica/intake.h"
#include "node/replica/sync_progress.h"

namespace crosscheck::node {

/// Fetches final blocks from peers that say they are ahead: many heights at once, from several peers. While one block
/// runs, the signatures of the next ones are being checked.
///
/// A claimed height is only a hint of whom to ask: consensus goes on meanwhile, and a block counts only with its
/// certificate. No transaction is checked before that has been, so a liar cannot keep the signature threads busy.
class CatchUp {
 public:
  struct Final {
    Block block;
    v1::Certificate certificate;
  };

  CatchUp(p2p::Network& network, const Chain& chain, const Mempool& mempool, Intake& intake)
      : network_(&network), chain_(&chain), mempool_(&mempool), intake_(&intake) {}

  /// The peer is deciding this height.
  void peer_at(p2p::PeerId peer, Height height) { sources_.peer_at(peer, height); }
  /// The peer holds no block below this height.
  void peer_starts_at(p2p::PeerId peer, Height first, p2p::Time now);
  void peer_down(p2p::PeerId peer);
  Verdict take(p2p::PeerId peer, v1::FinalBlock& answer, p2p::Time now);
  void offer(const Hash& leaf, const SharedTransaction& transaction);

  /// The next block, once it is whole. Its certificate has been verified.
  std::optional<Final> take_complete();
  /// The chain has moved on by one block, which came from here or from consensus.
  void committed(bool fetched, p2p::Time now);
  /// Sends the requests that are due, and says when to call it again. With `nearly_there`, consensus has a moment to
  /// finish by itself.
  p2p::Time advance(p2p::Time now, bool nearly_there);

  /// Whether the latest block was fetched, and a peer that has not failed has several more.
  bool is_behind() const;

 private:
  /// A height that is asked for, then answered, then certified.
  struct Slot {
    p2p::PeerId peer;
    p2p::Time asked;
    /// From the answer on.
    std::optional<p2p::Time> delay;
    size_t size_bytes = 0;
    v1::Certificate certificate;
    /// Until the producers that must have signed it are known.
    v1::Block uncertified;
    std::optional<Assembly> assembly;
    /// The set that the certificate was verified against.
    Hash producers_hash;
  };
  using Slots = std::map<Height, Slot>;

  bool has_room_for(const Slot& answered) const;
  /// Does nothing to a later block that names other producers than the next block's.
  Verdict certify(Height height, Slot& slot);
  void certify_waiting();
  /// Forgets what the peer was asked for and has not proved.
  void release(p2p::PeerId peer);
  p2p::Time expire(p2p::Time now);
  void request(p2p::Time now);
  void report_gap(p2p::Time now);

  p2p::Network* network_;
  const Chain* chain_;
  const Mempool* mempool_;
  Intake* intake_;
  BlockSources sources_;
  Slots slots_;
  SyncProgress progress_;
  /// Follows a larger block at once, and smaller ones slowly.
  size_t recent_block_bytes_ = 1;
  std::optional<p2p::Time> behind_since_;
  p2p::Time next_gap_report_{0};
  bool fetched_latest_ = false;
};

}  // namespace crosscheck::node
