#pragma once

#include "node/replica/catch_up.h"
#include "node/replica/height_driver.h"
#include "node/replica/transaction_gossip.h"
#include "p2p/allowance.h"

namespace crosscheck::node {

/// One copy of the chain: takes transactions and peers' messages, and agrees on, fetches and commits blocks. It owns
/// no clock, socket, thread or database, and is called from one thread. A fault that must stop the node throws.
class Replica final : private Intake::Listener {
 public:
  /// Goes on from what the store, the log and the signer hold.
  Replica(Environment environment, int64_t genesis_time_ms, MempoolLimits limits);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  void peer_up(p2p::PeerId peer);
  void peer_down(p2p::PeerId peer);
  /// A PeerMessage. One that breaks the protocol disconnects its sender.
  void receive(p2p::PeerId peer, ByteView bytes);
  void submit(std::vector<v1::Transaction> transactions, Submitter::Done done);

  /// Acts on all that came in and all that is due, committing one block at most. Call it after any of the above,
  /// after the signature pool calls back, and by the steady time that it returns.
  p2p::Time advance();

  /// Gives a follower a signer, which outlives it, for the heights after the one that it is deciding.
  void sign_with(consensus::Signer& signer) { environment_.signer = &signer; }

  NodeStatus status() const;

 private:
  void checked(const Hash& leaf, const SharedTransaction& transaction) override;
  void admitted(const TransactionId& id, std::optional<p2p::PeerId> source) override;

  Verdict dispatch(p2p::PeerId peer, v1::PeerMessage& message);
  Verdict take_update(p2p::PeerId peer, const v1::ConsensusUpdate& update);
  Verdict serve_bodies(p2p::PeerId peer, const v1::BodiesRequest& request);
  void serve_outline(p2p::PeerId peer, const v1::OutlineRequest& request);
  void serve_final_block(p2p::PeerId peer, Height height);
  void send_held_heights(p2p::PeerId peer);
  bool has_allowance(p2p::PeerId peer);
  p2p::SharedBytes answer(p2p::PeerId peer, const v1::PeerMessage& message);
  const Block* find_block(ByteView hash);

  bool commit_if_final();
  void commit(Candidate candidate, v1::Certificate certificate, bool fetched);
  void note_signers(const v1::Certificate& certificate);
  void start_height(Result<consensus::Sightings> recovered);
  p2p::Time resend_interval() const;
  void report_drops();
  void report_changes();

  Environment environment_;
  Chain chain_;
  Mempool mempool_;
  Intake intake_;
  TransactionGossip gossip_;
  Relay relay_;
  CatchUp catch_up_;
  consensus::WriteAheadLog log_;
  std::unique_ptr<HeightDriver> driver_;
  std::map<p2p::PeerId, p2p::Allowance> allowances_;
  /// The network lets go of an answer once it is sent.
  std::map<p2p::PeerId, std::map<Height, p2p::SharedBytes::weak_type>> unsent_blocks_;

  /// Peers that trail by a moment still ask for parts of it.
  SharedCommit latest_;
  /// By key: the last height at which each producer was heard.
  std::map<Address, Height> last_heard_;
  p2p::Time next_resend_{0};
  bool reported_halt_ = false;
  bool reported_producing_ = false;
  bool reported_behind_ = false;
};

}  // namespace crosscheck::node
