#pragma once

#include <atomic>
#include <mutex>

#include "core/state_tree.h"
#include "crosscheck/v1/genesis.pb.h"
#include "crosscheck/v1/store.pb.h"
#include "node/replica/chain_store.h"
#include "node/store/blob_store.h"
#include "node/store/state_cache.h"

namespace crosscheck::node {

/// The state after one block, which later commits leave alone. Safe on any thread. It must not outlive its store.
class Snapshot final : public contracts::StateReader {
 public:
  Snapshot(const Database& database, v1::BlockSummary block)
      : database_(&database), moment_(database.moment()), block_(std::move(block)) {}

  std::optional<Bytes> get(ByteView key) const override { return database_->get(Table::state, key, moment_); }
  /// As Database::scan().
  std::vector<std::pair<Bytes, Bytes>> scan(ByteView prefix, ByteView after, size_t limit) const {
    return database_->scan(Table::state, prefix, after, limit, moment_);
  }

  const v1::BlockSummary& block() const { return block_; }
  Height height() const { return {block_.header().height()}; }

 private:
  const Database* database_;
  Database::Moment moment_;
  v1::BlockSummary block_;
};

struct FinalReceipt {
  v1::Receipt receipt;
  Height height;
};

struct StateProof {
  /// The proof leads to the state root after this block.
  Height height;
  ics23::Proof proof;
};

/// The chain on disk. state() and commit() are for the replica's thread; the rest is safe on any. A disk fault throws,
/// and the store is then good for nothing but closing.
class Store final : public ChainStore {
 public:
  static constexpr uint32_t format_version = 1;

  /// A new store starts with the genesis state. An old one must have come from the same genesis.
  static Result<std::unique_ptr<Store>> open(const std::filesystem::path& folder, const v1::Genesis& genesis,
                                             size_t cache_bytes);

  const contracts::StateReader& state() const override { return state_; }
  Hash state_root() const override { return Hash::of(snapshot()->block().state_root()); }
  Height height() const override { return snapshot()->height(); }
  Hash receipts_root() const override { return Hash::of(snapshot()->block().receipts_root()); }
  v1::Header latest_header() const override { return snapshot()->block().header(); }
  Height first_height() const override { return {first_height_.load()}; }
  std::optional<Bytes> encoded_block(Height height) const override;
  std::optional<v1::Certificate> certificate(Height height) const override;
  std::vector<TransactionId> transaction_ids(Height height) const override;
  Hash commit(const CommittedBlock& committed, const contracts::Changes& changes) override;

  /// After the latest block.
  std::shared_ptr<const Snapshot> snapshot() const;
  std::optional<v1::BlockSummary> block_summary(Height height) const;
  /// What the chain did by itself at the end of that block.
  std::vector<v1::Event> block_events(Height height) const;
  std::optional<FinalReceipt> receipt(const TransactionId& id) const;
  /// That a key of the latest state is present or absent.
  StateProof prove(ByteView key);

  /// Why a block below first_height() is not there. Ask once it is found missing: a few such headers are kept.
  Verdict check_held(Height height) const;
  /// Erases the blocks below `first_kept` and their receipts, for one thread at a time. It keeps the summaries and
  /// certificates by which a light client follows each change of producers.
  void prune(Height first_kept);

  BlobStore& blobs() { return blobs_; }
  Database& database() { return *database_; }
  /// For a store that is being rebuilt, of which a crash may lose any part.
  void stop_syncing() { syncs_ = false; }

 private:
  Store(std::unique_ptr<Database> database, size_t cache_bytes);

  Verdict start_chain(const v1::Genesis& genesis);
  void resume_chain();
  /// Adds the changes and the summary, with its state root, to `batch`, and writes it.
  Hash write_block(Database::Batch& batch, v1::BlockSummary summary, const contracts::Changes& changes);
  void publish(v1::BlockSummary summary);

  std::unique_ptr<Database> database_;
  StateCache state_;
  BlobStore blobs_;
  size_t last_batch_bytes_ = 0;
  bool syncs_ = true;
  std::atomic<uint64_t> first_height_ = 1;

  /// Held from a tree update until its snapshot is published, so that a proof sees both at one height.
  std::mutex tree_mutex_;
  StateTree tree_;

  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace crosscheck::node
