#include "node/store/handovers.h"

#include "contracts/views.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// In capitals, as the other records that live beside the state tree's.
constexpr ByteView handover_prefix = "SIGNERS";

Bytes sortable_height(Height height) {
  Bytes bytes;
  append_big_endian(bytes, height.value);
  return bytes;
}

}  // namespace

void record_handover(Database::Batch& batch, const v1::Header& header, const contracts::StateReader& parent) {
  if (header.producers_hash() == header.next_producers_hash()) return;
  record_handover(batch, {{header.height()}, contracts::producers_of(parent)});
}

void record_handover(Database::Batch& batch, const Handover& handover) {
  batch.put(Table::tree, Bytes(handover_prefix) + sortable_height(handover.height),
            handover.producers.SerializeAsString());
}

std::vector<Handover> handovers_after(const Database& database, Height height, size_t limit) {
  std::vector<Handover> handovers;
  for (const auto& [key, value] : database.scan(Table::tree, handover_prefix, sortable_height(height), limit)) {
    v1::Producers producers;
    if (key.size() != sizeof(Height) || !producers.ParseFromString(value)) {
      throw DiskFault("a set of producers in the store is damaged; run `crosscheck rollback`");
    }
    handovers.push_back({height_in_history_key(key), std::move(producers)});
  }
  return handovers;
}

}  // namespace crosscheck::node
