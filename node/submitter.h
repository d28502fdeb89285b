#pragma once

#include <functional>

#include "node/replica/chain_store.h"

namespace crosscheck::node {

struct SubmitResult {
  /// The hash of the body, whatever the verdict.
  TransactionId id;
  /// Success means that it waits in the mempool, now or from before. Code::replayed means that a block holds it.
  Verdict verdict;
};

/// For a transaction that the mempool took and no longer holds. Sending it again brings either a place or the reason.
inline Error dropped_error() {
  return {Code::busy, "this node has dropped the transaction, though another may still hold it: send it again"};
}

struct NodeStatus {
  bool catching_up = false;
  uint32_t peers = 0;
  uint32_t mempool_transactions = 0;
};

/// The running node, as the API sees it. Safe on any thread. Callbacks run on the consensus thread, in the order that
/// things happened, so they must only hand their work on. A transaction is reported accepted before its block is.
class Submitter {
 public:
  using Done = std::function<void(std::vector<SubmitResult>)>;
  using CommitListener = std::function<void(const SharedCommit&)>;
  using DropListener = std::function<void(const std::vector<TransactionId>&)>;

  virtual ~Submitter() = default;

  /// Calls `done` once, with a result for each transaction in order. When the node is overloaded (Code::busy) or
  /// stopping (Code::unavailable), that call may come on another thread, or before this returns.
  virtual void submit(std::vector<v1::Transaction> transactions, Done done) = 0;
  /// Only before the node starts. The listener hears of each block once the store holds it.
  virtual void on_commit(CommitListener listener) = 0;
  /// Likewise. The listener hears of accepted transactions that have left the mempool other than in a block.
  virtual void on_drop(DropListener listener) = 0;
  virtual NodeStatus status() const = 0;
};

}  // namespace crosscheck::node
