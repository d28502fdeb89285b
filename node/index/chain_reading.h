#pragma once

#include <stop_token>

#include "node/index/graph.h"
#include "node/store/store.h"

/// What the index takes from the store.
namespace crosscheck::node::index {

struct FinalTransaction {
  TransactionId id;
  v1::TransactionBody body;
  v1::Receipt receipt;
};

/// Nothing if the store does not hold the block, or prunes it meanwhile.
std::optional<std::vector<FinalTransaction>> read_transactions(const Store& store, Height height);
std::optional<FinalTransaction> read_transaction(const Store& store, const TransactionId& id, Height height);

/// Nothing if the node does not hold the item's document, or if what was posted is no document.
std::optional<Document> read_document(const BlobStore& blobs, const ItemId& item);

/// From the state alone, so it needs no block. Every item is hidden. Asked to stop, it gives a part.
Graph read_graph(const Snapshot& state, const std::stop_token& stop);

}  // namespace crosscheck::node::index
