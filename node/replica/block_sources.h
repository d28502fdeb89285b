#pragma once

#include <map>

#include "core/ids.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// Whom to ask for a final block, and how long to wait.
///
/// Peers that answer promptly share the work by their speed, and each may owe one more block for each prompt answer.
/// The others take turns at one block each, and a newcomer goes last. Once some peer is prompt, they are never asked
/// for the block that the chain waits for, and none is tried for a while after a timeout. So a liar costs one timeout
/// for each turn, and gains nothing by reconnecting.
class BlockSources {
 public:
  static constexpr p2p::Time timeout{2000};
  /// How many blocks each peer owes.
  using Debts = std::map<p2p::PeerId, uint64_t>;

  void peer_at(p2p::PeerId peer, Height deciding);
  void peer_starts_at(p2p::PeerId peer, Height first);
  void peer_down(p2p::PeerId peer) { peers_.erase(peer); }
  /// It gave a certified block.
  void answered(p2p::PeerId peer, p2p::Time delay);
  void timed_out(p2p::PeerId peer, p2p::Time now);

  /// For the chain's next block, whatever each owes already.
  std::optional<p2p::PeerId> best_for_next(Height height) const;
  /// For a later one. Nothing if all that hold it owe enough.
  std::optional<p2p::PeerId> best_for_later(Height height, const Debts& debts, p2p::Time now) const;
  /// How long `debtor` has for a block. Less than the timeout if another would be much quicker.
  p2p::Time patience(p2p::PeerId debtor, Height height) const;

  bool has_timed_out(p2p::PeerId peer) const { return peers_.at(peer).timed_out; }
  /// Whether any says that the block is final, held or not.
  bool any_past(Height height) const;
  bool any_trusted_past(Height height) const;
  /// The median of the latest blocks of those that say so, which a lone liar cannot raise.
  std::optional<Height> likely_latest(Height height) const;

 private:
  struct Peer {
    Height first{1};
    Height deciding;
    uint64_t turn = 0;
    /// How long its last answer took, if that was prompt.
    std::optional<p2p::Time> delay;
    bool timed_out = false;
    uint64_t window = 1;

    bool holds(Height height) const { return first <= height && height < deciding; }
  };

  Peer& known(p2p::PeerId peer);

  std::map<p2p::PeerId, Peer> peers_;
  uint64_t turns_ = 0;
  p2p::Time next_trial_{0};
};

}  // namespace crosscheck::node
