#include "core/item.h"
#include "node/repair/stopped_store.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// Past a place that cannot be read, it goes on from the names with the next first byte.
void visit_readable_blobs(const Database& database, Blob kind, Findings& damage,
                          const std::function<void(ByteView name, ByteView content)>& visit) {
  size_t limit = 64;
  for (Bytes after;;) {
    std::vector<std::pair<Bytes, Bytes>> page;
    try {
      page = database.scan(Table::blobs, blob_key(kind), after, limit);
    } catch (const DiskFault&) {
      if (std::exchange(limit, 1) > 1) continue;
      damage.add(Table::blobs, blob_key(kind, after), "what follows is unreadable");
      const auto first_byte = static_cast<uint8_t>(after.empty() ? 0 : after.front());
      if (first_byte == UINT8_MAX) return;
      after.assign(1, static_cast<char>(first_byte + 1));
      continue;
    }
    if (page.empty()) return;
    for (const auto& [name, content] : page) visit(name, content);
    after = page.back().first;
  }
}

}  // namespace

void salvage_blobs(const StoppedStore& source, BlobStore* keeper, Findings& damage, const RepairProgress& progress) {
  visit_readable_blobs(*source.database, Blob::document, damage, [&](ByteView name, ByteView document) {
    progress("Reading the documents");
    const ItemId item = item_id(document);
    if (item.view() != name) return damage.add(Table::blobs, blob_key(Blob::document, name), "wrong value");
    const auto mark = source.readable(Table::blobs, blob_key(Blob::pending_mark, name));
    const bool pending = mark && mark->size() == sizeof(BlobStore::Pending);
    if (mark && !pending) damage.add(Table::blobs, blob_key(Blob::pending_mark, name), "wrong value");
    if (keeper == nullptr) return;
    pending ? keeper->put_pending_document(item, document, load<BlobStore::Pending>(*mark).expiry)
            : keeper->put_document(item, document);
  });
  visit_readable_blobs(*source.database, Blob::chunk, damage, [&](ByteView name, ByteView chunk) {
    progress("Reading the factors");
    if (keeper != nullptr) keeper->put_chunk(name, chunk);
  });
}

}  // namespace crosscheck::node
