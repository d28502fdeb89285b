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
  Database::Batch batch(*database_);
  batch.put(Table::blobs, blob_key(Blob::document, item.view()), document);
  clear_document_marks(batch, item);
  database_->write(batch);
}

void BlobStore::put_pending_document(const ItemId& item, ByteView document, Height expiry) {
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
  Database::Batch batch(*database_);
  for (const ItemId& item : items) clear_document_marks(batch, item);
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
