#pragma once

#include <map>
#include <set>

#include "core/item.h"
#include "node/exchange/shelf.h"
#include "node/store/store.h"

namespace crosscheck::node {

/// The documents of items that are on chain, and of those that a pending transaction posts, until it expires.
class DocumentShelf final : public Shelf {
 public:
  /// What pending documents may take together. Each counts as at least a kibibyte.
  static constexpr size_t max_pending_bytes = size_t{256} << 20U;
  static constexpr size_t inquiry_page = 256;
  /// Some documents are never published, so the search for them slows to a page each interval once it finds nothing.
  static constexpr p2p::Time idle_inquiry_interval{1000};

  explicit DocumentShelf(Store& store);

  static Verdict check_size(ByteView document);

  size_t pending_bytes() const { return pending_bytes_; }
  bool is_on_chain(const ItemId& item) const;

  /// For a document whose item is on chain, or is posted by a transaction that is pending until `expiry`.
  void keep(const ItemId& item, ByteView document, Height expiry);
  /// Settles the documents of the block's new items, and drops those that have expired. Gives the keys that it lacks.
  std::vector<Bytes> committed(const CommittedBlock& committed);

  size_t key_bytes() const override { return ItemId::size; }
  bool holds(ByteView key) const override { return content(key).has_value(); }
  bool lacks(ByteView key) const override;
  std::optional<Bytes> content(ByteView key) const override { return store_->blobs().document(ItemId::of(key)); }
  Verdict accept(ByteView key, ByteView content, p2p::Time now) override;
  std::vector<Bytes> due_inquiries(p2p::Time now) override;
  void restart_inquiries() override { next_inquiry_ = {}; }

 private:
  void track(const ItemId& item, BlobStore::Pending pending);
  void untrack(const ItemId& item);
  std::vector<Bytes> settle_or_list(std::span<const ItemId> on_chain);

  Store* store_;
  std::map<ItemId, BlobStore::Pending> pending_;
  std::set<std::pair<Height, ItemId>> expiries_;
  size_t pending_bytes_ = 0;

  std::optional<ItemId> last_inquired_;
  p2p::Time next_inquiry_{};
};

}  // namespace crosscheck::node
