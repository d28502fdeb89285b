#pragma once

#include <deque>

#include "consensus/round_machine.h"
#include "consensus/write_ahead_log.h"
#include "node/replica/proposal_fetcher.h"
#include "node/replica/relay.h"

namespace crosscheck::node {

/// Runs consensus for the chain's next height: feeds the round machine, and carries out its effects.
class HeightDriver {
 public:
  /// Each outlives the driver.
  struct Parts {
    const Environment* environment;
    const Chain* chain;
    Mempool* mempool;
    Intake* intake;
    Relay* relay;
    consensus::WriteAheadLog* log;
  };

  struct Start {
    /// When round 0's proposal is due.
    p2p::Time due{0};
    /// By producer: those that have not been heard for some blocks.
    std::vector<bool> silent;
    /// What the log held. If it is damaged, the driver signs nothing.
    Result<consensus::Sightings> recovered;
  };

  HeightDriver(Parts parts, Start start);

  /// A peer's statement for this height. An error means that the peer has broken the protocol.
  Verdict hear(p2p::PeerId peer, const consensus::Signed& message);
  /// Does all that is due, and says when to call it again.
  p2p::Time advance();

  ProposalFetcher& fetcher() { return fetcher_; }
  const consensus::Tally& tally() const { return machine_.tally(); }
  const std::optional<v1::Certificate>& decision() const { return decision_; }
  /// Whether a proposed block is here or on its way.
  bool has_block() const { return !candidates_.empty() || fetcher_.is_busy(); }
  /// Null unless it holds that block and has found it valid.
  Candidate* find(const Hash& block);

 private:
  void recover(const consensus::Sightings& sightings);
  void feed(const consensus::Event& event);
  void run_effects();
  void run(const consensus::Sign& sign);
  void run(const consensus::StartTimer& timer);
  void run(const consensus::BuildBlock& build);
  void run(const consensus::Decide& decide);
  void run(const consensus::Accuse& accuse) const;

  void check(Block block);
  void hold(Candidate candidate, p2p::SharedBytes outline);
  void build_if_due();
  p2p::Time release_early_blocks();
  void follow_clock_to_genesis(p2p::Time now);
  void fire_timers(p2p::Time now);
  void write_log();
  void publish();

  Parts parts_;
  const Clock* clock_;
  const consensus::Tip* tip_;
  p2p::Time due_;
  std::vector<bool> silent_;
  /// Set if this node signs at this height.
  std::optional<consensus::ProducerIndex> self_;
  consensus::RoundMachine machine_;
  ProposalFetcher fetcher_;

  std::deque<consensus::Effect> effects_;
  std::multimap<p2p::Time, consensus::TimerFired> timers_;
  std::optional<consensus::Round> round_to_build_;
  std::optional<v1::Certificate> decision_;

  std::map<Hash, Candidate> candidates_;
  std::vector<HeldBlock> held_;
  /// Blocks dated in this node's future, by that date.
  std::multimap<int64_t, Hash> early_;
  size_t statements_scanned_ = 0;
  size_t statements_logged_ = 0;
  size_t blocks_logged_ = 0;
};

}  // namespace crosscheck::node
