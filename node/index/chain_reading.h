#pragma once

#include <stop_token>

#include "crosscheck/v1/history.pb.h"
#include "node/index/graph.h"
#include "node/store/store.h"

/// What the index takes from the store.
namespace crosscheck::node::index {

/// Nothing if the store does not hold the block, or prunes it meanwhile.
std::optional<std::vector<v1::FinalTransaction>> read_transactions(const Store& store, Height height);

/// Nothing if the node does not hold the item's document, or if what was posted is no document.
std::optional<Document> read_document(const BlobStore& blobs, const ItemId& item);

/// 0 if the store does not hold the block.
int64_t block_time_ms(const Store& store, Height height);

/// It needs no block but for items' times. Every item is hidden. Asked to stop, it gives a part.
Graph read_graph(const Store& store, const Snapshot& state, const std::stop_token& stop);

}  // namespace crosscheck::node::index
