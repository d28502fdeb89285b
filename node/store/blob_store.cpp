#include "node/store/blob_store.h"

#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

void clear_document_marks(Database::Batch& batch, const ItemId& item) {
  batch.erase(Table::blobs, blob_key(Blob::awaited_mark, item.view()));
  batch.erase(Table::blobs, blob_key(Blob::pending_mark, item.view()));
}

}  // namespace

void BlobStore::await_document(Database::Batch& batch, const ItemId& item) {
  batch.put(Table::blobs, blob_key(Blob::awaited_mark, item.view()), {});
}

bool BlobStore::awaits_document(const ItemId& item) const {
  return database_->get(Table::blobs, blob_key(Blob::awaited_mark, item.view())).has_value();
}

std::vector<ItemId> BlobStore::awaited_documents(const std::optional<ItemId>& after, size_t limit) const {
  std::vector<ItemId> items;
  for (const auto& mark :
       database_->scan(Table::blobs, blob_key(Blob::awaited_mark), after ? after->view() : "", limit)) {
    items.push_back(ItemId::of(mark.first));
  }
  return items;
}

std::optional<Bytes> BlobStore::document(const ItemId& item) const {
  return database_->get(Table::blobs, blob_key(Blob::document, item.view()));
}

void BlobStore::put_document(const ItemId& item, ByteView document) {
  const std::scoped_lock lock(denial_mutex_);
  if (denied_.contains(item)) return;
  Database::Batch batch(*database_);
  batch.put(Table::blobs, blob_key(Blob::document, item.view()), document);
  clear_document_marks(batch, item);
  database_->write(batch);
}

void BlobStore::put_pending_document(const ItemId& item, ByteView document, Height expiry) {
  const std::scoped_lock lock(denial_mutex_);
  if (denied_.contains(item)) return;
  const Pending pending{expiry, document.size()};
  Database::Batch batch(*database_);
  batch.put(Table::blobs, blob_key(Blob::document, item.view()), document);
  batch.put(Table::blobs, blob_key(Blob::pending_mark, item.view()), view_of(std::span(&pending, 1)));
  database_->write(batch);
}

std::map<ItemId, BlobStore::Pending> BlobStore::pending_documents() const {
  std::map<ItemId, Pending> documents;
  for (const auto& [item, mark] : database_->scan(Table::blobs, blob_key(Blob::pending_mark), "", SIZE_MAX)) {
    if (mark.size() != sizeof(Pending)) throw DiskFault("the store's record of a pending document is damaged");
    documents.emplace(ItemId::of(item), load<Pending>(mark));
  }
  return documents;
}

void BlobStore::settle_documents(std::span<const ItemId> items) {
  const std::scoped_lock lock(denial_mutex_);
  Database::Batch batch(*database_);
  for (const ItemId& item : items) {
    if (!denied_.contains(item)) clear_document_marks(batch, item);
  }
  database_->write(batch);
}

void BlobStore::erase_pending_documents(std::span<const ItemId> items) {
  Database::Batch batch(*database_);
  for (const ItemId& item : items) {
    batch.erase(Table::blobs, blob_key(Blob::document, item.view()));
    batch.erase(Table::blobs, blob_key(Blob::pending_mark, item.view()));
  }
  database_->write(batch);
}

uint32_t BlobStore::deny(std::span<const ItemId> items, const std::function<bool(const ItemId&)>& is_on_chain) {
  const std::scoped_lock lock(denial_mutex_);
  Database::Batch batch(*database_);
  uint32_t erased = 0;
  for (const ItemId& item : items) {
    if (!denied_.insert(item).second || !document(item)) continue;
    ++erased;
    batch.erase(Table::blobs, blob_key(Blob::document, item.view()));
    batch.erase(Table::blobs, blob_key(Blob::pending_mark, item.view()));
    batch.put(Table::blobs, blob_key(Blob::scrub_mark, item.view()), {});
    if (is_on_chain(item)) await_document(batch, item);
  }
  if (erased == 0) return 0;
  database_->write_durably(batch);
  erased_at_ = database_->latest_change();
  return erased;
}

void BlobStore::allow(std::span<const ItemId> items) {
  const std::scoped_lock lock(denial_mutex_);
  for (const ItemId& item : items) denied_.erase(item);
}

bool BlobStore::denies(const ItemId& item) const {
  const std::scoped_lock lock(denial_mutex_);
  return denied_.contains(item);
}

std::set<ItemId> BlobStore::denied_items() const {
  const std::scoped_lock lock(denial_mutex_);
  return denied_;
}

bool BlobStore::needs_scrubbing() const {
  return !database_->scan(Table::blobs, blob_key(Blob::scrub_mark), "", 1).empty();
}

void BlobStore::scrub() {
  std::unique_lock lock(denial_mutex_);
  const uint64_t erased_at = erased_at_;
  const auto marks = database_->scan(Table::blobs, blob_key(Blob::scrub_mark), "", SIZE_MAX);
  if (marks.empty() || database_->has_moment_before(erased_at)) return;
  lock.unlock();
  database_->expunge(Table::blobs, blob_key(Blob::document, marks.front().first),
                     blob_key(Blob::document, marks.back().first));
  lock.lock();
  // One of them may have come back and been erased again meanwhile.
  if (erased_at_ != erased_at) return;
  Database::Batch batch(*database_);
  for (const auto& mark : marks) batch.erase(Table::blobs, blob_key(Blob::scrub_mark, mark.first));
  database_->write(batch);
}

std::optional<Bytes> BlobStore::chunk(ByteView key) const {
  return database_->get(Table::blobs, blob_key(Blob::chunk, key));
}

std::vector<Bytes> BlobStore::chunk_keys() const {
  std::vector<Bytes> keys;
  for (auto& mark : database_->scan(Table::blobs, blob_key(Blob::chunk_mark), "", SIZE_MAX)) {
    keys.push_back(std::move(mark.first));
  }
  return keys;
}

void BlobStore::put_chunk(ByteView key, ByteView chunk) {
  Database::Batch batch(*database_);
  batch.put(Table::blobs, blob_key(Blob::chunk, key), chunk);
  batch.put(Table::blobs, blob_key(Blob::chunk_mark, key), {});
  database_->write(batch);
}

void BlobStore::erase_chunks(std::span<const Bytes> keys) {
  Database::Batch batch(*database_);
  for (const Bytes& key : keys) {
    batch.erase(Table::blobs, blob_key(Blob::chunk, key));
    batch.erase(Table::blobs, blob_key(Blob::chunk_mark, key));
  }
  database_->write(batch);
}

}  // namespace crosscheck::node
