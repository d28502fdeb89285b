#pragma once

#include <condition_variable>
#include <mutex>

#include "contracts/scoring/chunks.h"
#include "node/store/store.h"
#include "node/submitter.h"
#include "tests/support/scratch_folder.h"

namespace crosscheck::node {

/// A matrix of factors, cut into chunks.
struct ChunkedMatrix {
  scoring::MatrixRoot root;
  std::vector<v1::FactorChunk> chunks;

  static ChunkedMatrix make(uint32_t rows, int32_t seed);
};

/// A real store and the real contracts, with no consensus: a block is made when the test says so.
class StoredChain final : public Submitter {
 public:
  static constexpr size_t cache_bytes = size_t{16} << 20U;

  static const SecretKey& funded_key();
  static v1::Genesis genesis();
  static v1::Transaction payment(uint64_t nonce, uint64_t expiry = 500);
  static v1::Transaction posting(std::span<const Bytes> documents, uint64_t expiry = 500);

  StoredChain() { reopen(); }

  Store& store() { return *store_; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  void close() { store_.reset(); }
  void reopen(size_t with_cache_bytes = cache_bytes);

  /// Runs and commits a block of these transactions, with `extra` changes on top.
  SharedCommit commit(const std::vector<v1::Transaction>& transactions = {}, const contracts::Changes& extra = {});
  /// Commits what has been submitted, once there are `count` transactions.
  SharedCommit commit_pending(size_t count);
  /// Commits a block after which the chain lists exactly these matrices, or none.
  SharedCommit list_matrices(const ChunkedMatrix* u, const ChunkedMatrix* v);
  /// Blocks until `count` transactions have been submitted and not committed.
  void await_pending(size_t count);
  void drop(const TransactionId& id) {
    const std::scoped_lock lock(mutex_);
    pending_.erase(id);
    drop_listener_({id});
  }

  void submit(std::vector<v1::Transaction> transactions, Done done) override;
  void on_commit(CommitListener listener) override { listeners_.push_back(std::move(listener)); }
  void on_drop(DropListener listener) override { drop_listener_ = std::move(listener); }
  NodeStatus status() const override { return {.peers = 3}; }

 private:
  Verdict admit(const v1::Transaction& wire);

  testing::ScratchFolder folder_;
  std::unique_ptr<Store> store_;
  std::vector<CommitListener> listeners_;
  DropListener drop_listener_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::map<TransactionId, v1::Transaction> pending_;
};

}  // namespace crosscheck::node
