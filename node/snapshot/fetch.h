#pragma once

#include <deque>

#include "node/snapshot/manifest.h"
#include "node/snapshot/snapshot_file.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// A block that the user knows to be the chain's. Nothing else is taken on trust.
struct TrustedHeader {
  Height height;
  Hash hash;
};

/// Downloads the latest snapshot below a trusted header, from all the peers that offer it. It follows parent hashes
/// down from that header to the snapshot's, and checks each piece as it arrives, so a false one names its sender.
///
/// Pieces go into one file, from which a later run goes on. If every peer of the chosen snapshot is lost, stalls or
/// trickles, the peers take turns to have their own best offer tried, and a newcomer goes last.
class SnapshotFetch {
 public:
  /// For a peer that owes pieces and sends none.
  static constexpr p2p::Time answer_timeout{15'000};
  /// It gives up after this long with nothing new, and a timeout more for each peer with an offer; or after the shorter
  /// time if peers have answered and none can help.
  static constexpr p2p::Time patience{60'000};
  static constexpr p2p::Time patience_when_hopeless{5000};

  SnapshotFetch(p2p::Network& network, std::string chain_id, TrustedHeader trusted, std::filesystem::path file,
                p2p::Time now);

  void peer_up(p2p::PeerId peer, p2p::Time now);
  void peer_down(p2p::PeerId peer);
  void receive(p2p::PeerId peer, ByteView bytes, p2p::Time now);
  /// Call it after each of the above, and several times a second.
  void advance(p2p::Time now);

  /// Set once every piece is checked and in the file, or once it has given up.
  const std::optional<Verdict>& outcome() const { return outcome_; }
  /// Set from when a manifest is checked.
  const std::optional<Manifest>& manifest() const { return manifest_; }
  SnapshotFile& file() { return *file_; }
  uint32_t pieces_held() const { return manifest_ ? manifest_->pieces() - missing_.size() : 0; }

 private:
  /// A height and the hash of a manifest.
  using Offer = std::pair<Height, Hash>;

  struct Peer {
    uint64_t turn = 0;
    bool has_answered = false;
    /// Those that could serve.
    std::set<Offer> offers;
    p2p::Time next_inquiry{0};
    /// When each was asked for.
    std::map<uint32_t, p2p::Time> owed;
    p2p::Time last_heard{0};
    size_t window = 1;
    /// How often a snapshot that it served was given up as too slow.
    unsigned slow_turns = 0;
  };

  Verdict take_offers(Peer& peer, const v1::SnapshotOffers& offers, p2p::Time now);
  Verdict take_ancestors(Peer& peer, const v1::Ancestors& ancestors, p2p::Time now);
  Verdict take_piece(Peer& peer, const v1::SnapshotPiece& piece, p2p::Time now);
  Verdict take_manifest(ByteView piece);
  void finish_if_whole();

  bool serves(const Peer& peer) const { return chosen_ && peer.offers.contains(*chosen_); }
  /// Gives up a snapshot that comes too slowly, if some peer has another.
  void check_pace(p2p::Time now);
  void choose(p2p::Time now);
  void want_ancestors_or_manifest();
  void request(p2p::PeerId id, Peer& peer, p2p::Time now);
  std::optional<uint32_t> next_for(const Peer& peer, p2p::Time now);
  /// Gives what it owes to others, and passes it over for a while.
  void set_aside(Peer& peer, p2p::Time now);
  void release(Peer& peer);
  void give_up_if_stuck(p2p::Time now);
  /// The highest block whose header has not been seen yet.
  Height next_ancestor() const { return {trusted_.height.value + 1 - hashes_.size()}; }

  p2p::Network* network_;
  std::string chain_id_;
  TrustedHeader trusted_;
  std::filesystem::path path_;
  std::unique_ptr<SnapshotFile> file_;
  /// The hash of the manifest in the file.
  std::optional<Hash> filed_;

  std::map<p2p::PeerId, Peer> peers_;
  uint64_t turns_ = 0;
  /// Of the trusted block, then of each ancestor as far as they are known.
  std::vector<Hash> hashes_;
  std::optional<p2p::Time> first_offered_;
  std::optional<Offer> chosen_;
  bool has_chosen_before_ = false;
  std::optional<Manifest> manifest_;
  /// What the current step lacks, and which of that nobody has been asked for.
  std::set<uint32_t> missing_;
  std::deque<uint32_t> unasked_;

  p2p::Time next_pace_check_{0};
  /// What was new and true since the last check.
  size_t gained_bytes_ = 0;
  p2p::Time last_progress_;
  /// The likeliest reason, should it give up.
  std::string obstacle_;
  std::optional<Verdict> outcome_;
};

}  // namespace crosscheck::node
