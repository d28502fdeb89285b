#pragma once

#include "node/replica/replica.h"
#include "node/runtime/signature_threads.h"

namespace crosscheck::node {

/// Gives a replica its thread, its clock and its signature threads. Safe on any thread.
class ReplicaRunner final : public Submitter {
 public:
  /// Clients' transactions that are still to be checked. Past either limit a batch is refused with Code::busy.
  static constexpr size_t max_unchecked_transactions = 100'000;
  static constexpr size_t max_unchecked_bytes = size_t{128} << 20U;

  /// It supplies the environment's clock, signature pool and listeners itself.
  ReplicaRunner(Environment environment, const v1::Genesis& genesis, MempoolLimits limits);
  ReplicaRunner(const ReplicaRunner&) = delete;
  ReplicaRunner& operator=(const ReplicaRunner&) = delete;
  ~ReplicaRunner() override { stop(); }

  void start(EventLoop::Failed failed);
  /// Answers every open submission, and refuses later ones.
  void stop();

  void peer_up(p2p::PeerId peer);
  void peer_down(p2p::PeerId peer);
  void received(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message);

  /// Only from a commit listener, which runs on the replica's thread.
  void sign_with(consensus::Signer& signer) { replica_.sign_with(signer); }

  void submit(std::vector<v1::Transaction> transactions, Done done) override;
  void on_commit(CommitListener listener) override { listeners_.push_back(std::move(listener)); }
  void on_drop(DropListener listener) override { drop_listeners_.push_back(std::move(listener)); }
  NodeStatus status() const override;

 private:
  struct Batch {
    std::vector<TransactionId> ids;
    size_t size_bytes = 0;
    Done done;

    void refuse(const Error& error) const;
  };

  Environment complete(Environment environment);
  p2p::Time advance();
  void finish(uint64_t number, std::vector<SubmitResult> results);
  void refuse_all();

  SystemClock clock_;
  EventLoop loop_;
  SignatureThreads signatures_;
  std::vector<CommitListener> listeners_;
  std::vector<DropListener> drop_listeners_;
  Replica replica_;

  mutable std::mutex mutex_;
  NodeStatus status_;
  bool stopped_ = false;
  std::map<uint64_t, Batch> batches_;
  uint64_t next_batch_ = 0;
  size_t unchecked_transactions_ = 0;
  size_t unchecked_bytes_ = 0;
};

}  // namespace crosscheck::node
