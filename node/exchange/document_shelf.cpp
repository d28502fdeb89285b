#include "node/exchange/document_shelf.h"

#include "contracts/views.h"

namespace crosscheck::node {
namespace {

size_t pending_weight(const BlobStore::Pending& pending) { return std::max<size_t>(pending.size_bytes, 1024); }

}  // namespace

DocumentShelf::DocumentShelf(Store& store) : store_(&store) {
  for (const auto& [item, pending] : store.blobs().pending_documents()) track(item, pending);
}

Verdict DocumentShelf::check_size(ByteView document) {
  if (document.empty()) return reject(Code::malformed, "a document is empty");
  if (document.size() <= max_document_bytes) return {};
  return reject(Code::oversized, "a document has {} bytes; the most is {}", document.size(), max_document_bytes);
}

bool DocumentShelf::is_on_chain(const ItemId& item) const {
  return contracts::find_item(*store_->snapshot(), item).has_value();
}

void DocumentShelf::keep(const ItemId& item, ByteView document, Height expiry) {
  if (is_on_chain(item)) {
    store_->blobs().put_document(item, document);
    untrack(item);
    return;
  }
  if (const auto known = pending_.find(item); known != pending_.end() && known->second.expiry >= expiry) return;
  store_->blobs().put_pending_document(item, document, expiry);
  untrack(item);
  track(item, {expiry, document.size()});
}

std::vector<Bytes> DocumentShelf::committed(const CommittedBlock& committed) {
  std::vector<ItemId> posted;
  for (const v1::Receipt& receipt : committed.receipts) {
    for (const v1::Event& event : receipt.events()) {
      if (event.has_item_posted()) posted.push_back(ItemId::of(event.item_posted()));
    }
  }

  std::vector<ItemId> expired;
  while (!expiries_.empty() && expiries_.begin()->first <= committed.block.height()) {
    const ItemId item = expiries_.begin()->second;
    untrack(item);
    // A crash may have come between the item's block and the settling of its document.
    (is_on_chain(item) ? posted : expired).push_back(item);
  }
  store_->blobs().erase_pending_documents(expired);
  return settle_or_list(posted);
}

bool DocumentShelf::lacks(ByteView key) const {
  return store_->blobs().awaits_document(ItemId::of(key)) && !holds(key) && !store_->blobs().denies(ItemId::of(key));
}

Verdict DocumentShelf::accept(ByteView key, ByteView content, p2p::Time now) {
  CROSSCHECK_TRY(check_size(content));
  if (item_id(content).view() != key) return reject(Code::bad_proof, "a document does not hash to its item's id");
  store_->blobs().put_document(ItemId::of(key), content);
  if (last_inquired_) next_inquiry_ = now;
  return {};
}

std::vector<Bytes> DocumentShelf::due_inquiries(p2p::Time now) {
  if (now < next_inquiry_) return {};
  next_inquiry_ = now + idle_inquiry_interval;
  const auto page = store_->blobs().awaited_documents(last_inquired_, inquiry_page);
  last_inquired_ = page.size() == inquiry_page ? std::optional(page.back()) : std::nullopt;
  return settle_or_list(page);
}

void DocumentShelf::track(const ItemId& item, BlobStore::Pending pending) {
  pending_.emplace(item, pending);
  expiries_.emplace(pending.expiry, item);
  pending_bytes_ += pending_weight(pending);
}

void DocumentShelf::untrack(const ItemId& item) {
  const auto entry = pending_.extract(item);
  if (entry.empty()) return;
  expiries_.erase({entry.mapped().expiry, item});
  pending_bytes_ -= pending_weight(entry.mapped());
}

std::vector<Bytes> DocumentShelf::settle_or_list(std::span<const ItemId> on_chain) {
  std::vector<ItemId> held;
  std::vector<Bytes> lacking;
  for (const ItemId& item : on_chain) {
    if (holds(item.view())) {
      held.push_back(item);
    } else if (!store_->blobs().denies(item)) {
      lacking.push_back(item.str());
    }
    untrack(item);
  }
  store_->blobs().settle_documents(held);
  return lacking;
}

}  // namespace crosscheck::node
