#pragma once

#include <map>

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

  std::optional<Bytes> chunk(ByteView key) const;
  /// Without reading the chunks.
  std::vector<Bytes> chunk_keys() const;
  void put_chunk(ByteView key, ByteView chunk);
  void erase_chunks(std::span<const Bytes> keys);

 private:
  Database* database_;
};

}  // namespace crosscheck::node
