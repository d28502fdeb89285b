#pragma once

#include <filesystem>

#include "credibility/host.h"
#include "credibility/roll.h"
#include "crosscheck/v1/credibility.pb.h"
#include "node/api/call.h"
#include "node/scores/epoch_state.h"
#include "p2p/rate_limit.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {

/// Joins ScoreTree to the chain and the overlay: a block is a step, and an epoch's first block gives its stakes and its
/// beacon. For one thread.
class ScorePeer {
 public:
  static constexpr credibility::Schedule schedule{4};

  struct Identity {
    std::string chain_id;
    p2p::NodeId node;
    /// A producer's signing key, or a bonded account's. Without one the node hosts nothing.
    std::optional<SecretKey> key;
  };

  /// The transport outlives it. Lists are kept in `folder`.
  ScorePeer(Identity identity, std::filesystem::path folder, p2p::Transport& transport);

  void restore_lists();
  /// For every block. A node that is catching up takes no part.
  void committed(std::shared_ptr<const Snapshot> state, bool is_catching_up);
  /// So that a purge need not wait for the epochs under way.
  void release_snapshots();
  void peer_up(p2p::PeerId peer);
  void peer_down(p2p::PeerId peer) { peers_.erase(peer); }
  void hear(p2p::PeerId link, const p2p::NodeId& sender, ByteView letter, p2p::Time now);
  /// Sends all that is due.
  void flush(p2p::Time now);

  void get_credibility(OpenCall call, p2p::Time now);
  void get_scores(OpenCall call, p2p::Time now);
  void put_scores(OpenCall call, p2p::Time now);

 private:
  void begin_epoch(uint64_t number, std::shared_ptr<const Snapshot> state);
  void end_roll_call();
  void hear_news(const v1::ScoreBatch& batch);
  void spread_lie(const v1::ScoreDisclosure& lie);
  Verdict check_against_chain(const v1::ScoreList& list) const;
  uint64_t milliseconds_until_counted() const;

  p2p::NodeId self_;
  std::filesystem::path folder_;
  p2p::Transport* transport_;
  credibility::KeyNotary notary_;
  credibility::Host host_;
  credibility::Roll roll_{notary_};
  std::set<p2p::PeerId> peers_;
  /// For every peer.
  credibility::Outbox news_;

  std::shared_ptr<const Snapshot> latest_;
  /// Null in an epoch whose start this node did not see in time.
  std::shared_ptr<EpochState> epoch_start_;
  /// With those that earlier epochs still read.
  std::vector<std::weak_ptr<EpochState>> epoch_states_;
  uint64_t epoch_ = 0;
  uint32_t step_ = 0;
  std::set<p2p::NodeId> hosts_;
  /// In kibibytes read and answered, for all the nodes that are neither hosts nor peers together.
  p2p::RateLimit<8192, 32'768> strangers_;
};

}  // namespace crosscheck::node
