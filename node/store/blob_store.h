#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "core/ids.h"
#include "node/store/database.h"

namespace crosscheck::node {

/// What a node holds beside the chain: item documents and factor chunks. No root covers any of it. Safe on any thread.
class BlobStore {
 public:
  /// A document whose item is not on chain yet.
  struct Pending {
    /// The last height at which its transaction may be in a block.
    Height expiry;
    uint64_t size_bytes = 0;
  };

  explicit BlobStore(Database& database) : database_(&database) {}

  /// Part of the write of the block that posts the item, so that no crash can make the node forget the document.
  static void await_document(Database::Batch& batch, const ItemId& item);
  /// Whether the item is on chain and settle_documents() has yet to confirm its document.
  bool awaits_document(const ItemId& item) const;
  std::vector<ItemId> awaited_documents(const std::optional<ItemId>& after, size_t limit) const;

  std::optional<Bytes> document(const ItemId& item) const;
  void put_document(const ItemId& item, ByteView document);
  void put_pending_document(const ItemId& item, ByteView document, Height expiry);
  std::map<ItemId, Pending> pending_documents() const;
  /// For documents that are held and whose items are on chain: they are no longer pending or awaited.
  void settle_documents(std::span<const ItemId> items);
  void erase_pending_documents(std::span<const ItemId> items);

  /// Erases these items' documents, and drops any that is put later. Gives how many there were. An item that is on
  /// chain is awaited again, so that its document comes back once it is allowed. The list itself is not stored.
  uint32_t deny(std::span<const ItemId> items, const std::function<bool(const ItemId&)>& is_on_chain);
  void allow(std::span<const ItemId> items);
  bool denies(const ItemId& item) const;
  std::set<ItemId> denied_items() const;
  /// Whether the database's files may still hold the bytes of a denied document.
  bool needs_scrubbing() const;
  /// Rewrites those files, unless a snapshot from before the erasure is still open. For one thread at a time.
  void scrub();

  std::optional<Bytes> chunk(ByteView key) const;
  /// Without reading the chunks.
  std::vector<Bytes> chunk_keys() const;
  void put_chunk(ByteView key, ByteView chunk);
  void erase_chunks(std::span<const Bytes> keys);

 private:
  Database* database_;
  /// Held while a document is written, so that none slips in beside its denial.
  mutable std::mutex denial_mutex_;
  std::set<ItemId> denied_;
  /// The database's latest change as of the last erasure, or 0 if that came before it was opened.
  uint64_t erased_at_ = 0;
};

}  // namespace crosscheck::node
