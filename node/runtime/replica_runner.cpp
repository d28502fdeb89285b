#include "node/runtime/replica_runner.h"

namespace crosscheck::node {
namespace {

using Priority = EventLoop::Priority;

/// One core is left for the replica.
unsigned signature_thread_count() { return std::clamp(std::thread::hardware_concurrency(), 2U, 17U) - 1; }

Error stopping_error() { return {Code::unavailable, "the node is stopping: send it to another, or again later"}; }

}  // namespace

ReplicaRunner::ReplicaRunner(Environment environment, const v1::Genesis& genesis, MempoolLimits limits)
    : signatures_(genesis.chain_id(), signature_thread_count(), loop_),
      replica_(complete(std::move(environment)), genesis.time_ms(), limits) {}

Environment ReplicaRunner::complete(Environment environment) {
  environment.clock = &clock_;
  environment.signatures = &signatures_;
  environment.on_commit = [this](const SharedCommit& committed) {
    for (const CommitListener& listener : listeners_) listener(committed);
  };
  environment.on_drop = [this](const std::vector<TransactionId>& ids) {
    for (const DropListener& listener : drop_listeners_) listener(ids);
  };
  return environment;
}

void ReplicaRunner::start(EventLoop::Failed failed) {
  loop_.start(
      "consensus", [this] { return advance(); },
      [this, failed = std::move(failed)](const std::exception& failure) {
        refuse_all();
        failed(failure);
      });
}

void ReplicaRunner::stop() {
  loop_.stop();
  refuse_all();
}

void ReplicaRunner::peer_up(p2p::PeerId peer) {
  loop_.post(Priority::urgent, [this, peer] { replica_.peer_up(peer); });
}

void ReplicaRunner::peer_down(p2p::PeerId peer) {
  loop_.post(Priority::urgent, [this, peer] { replica_.peer_down(peer); });
}

void ReplicaRunner::received(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) {
  loop_.post(channel == p2p::Channel::transactions ? Priority::bulk : Priority::urgent,
             [this, peer, message = std::move(message)] { replica_.receive(peer, *message); });
}

void ReplicaRunner::submit(std::vector<v1::Transaction> transactions, Done done) {
  Batch batch{.done = std::move(done)};
  for (const v1::Transaction& wire : transactions) {
    batch.ids.push_back(transaction_id(wire.body()));
    batch.size_bytes += wire.body().size() + wire.signature().size();
  }
  std::unique_lock lock(mutex_);
  const bool stopped = stopped_;
  if (stopped || unchecked_transactions_ + batch.ids.size() > max_unchecked_transactions ||
      unchecked_bytes_ + batch.size_bytes > max_unchecked_bytes) {
    lock.unlock();
    return batch.refuse(stopped ? stopping_error()
                                : Error{Code::busy, "the node has too many transactions to check: send it again soon"});
  }
  unchecked_transactions_ += batch.ids.size();
  unchecked_bytes_ += batch.size_bytes;
  const uint64_t number = next_batch_++;
  batches_.emplace(number, std::move(batch));
  lock.unlock();
  loop_.post(Priority::bulk, [this, number, transactions = std::move(transactions)]() mutable {
    replica_.submit(std::move(transactions),
                    [this, number](std::vector<SubmitResult> results) { finish(number, std::move(results)); });
  });
}

NodeStatus ReplicaRunner::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

p2p::Time ReplicaRunner::advance() {
  const p2p::Time due = replica_.advance();
  const NodeStatus status = replica_.status();
  const std::scoped_lock lock(mutex_);
  status_ = status;
  return due;
}

void ReplicaRunner::finish(uint64_t number, std::vector<SubmitResult> results) {
  std::unique_lock lock(mutex_);
  const Batch batch = std::move(batches_.extract(number).mapped());
  unchecked_transactions_ -= batch.ids.size();
  unchecked_bytes_ -= batch.size_bytes;
  lock.unlock();
  batch.done(std::move(results));
}

void ReplicaRunner::refuse_all() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  const auto batches = std::exchange(batches_, {});
  lock.unlock();
  for (const auto& [number, batch] : batches) batch.refuse(stopping_error());
}

void ReplicaRunner::Batch::refuse(const Error& error) const {
  std::vector<SubmitResult> results;
  results.reserve(ids.size());
  for (const TransactionId& id : ids) results.push_back({id, std::unexpected(error)});
  done(std::move(results));
}

}  // namespace crosscheck::node
