#pragma once

#include <functional>
#include <mutex>

#include "crosscheck/v1/moderation.pb.h"
#include "node/config.h"
#include "node/store/store.h"

namespace crosscheck::node {

/// Keeps the deny list, and the denied documents off the disk. The list is a text file in the home and not in `data`,
/// so that it outlives a store that is fetched anew, and operators can share it. Safe on any thread.
class Moderator {
 public:
  /// Hears of items whose documents have been erased, or may come back, before the caller does.
  using Listener = std::function<void(std::span<const ItemId>)>;

  Moderator(const Home& home, Store& store, Listener listener)
      : file_(home.root / "denied.txt"), store_(&store), listener_(std::move(listener)) {}

  /// Before the node starts. It erases what the list names and the store still holds.
  Verdict load();

  Result<v1::PurgeItemsResponse> purge(const v1::PurgeItemsRequest& request);
  Result<v1::AllowItemsResponse> allow(const v1::AllowItemsRequest& request);
  Result<v1::ListDeniedItemsResponse> list(const v1::ListDeniedItemsRequest& request) const;

 private:
  Verdict save(const std::set<ItemId>& denied) const;
  /// Gives how many had a document.
  uint32_t deny(std::span<const ItemId> items);

  std::filesystem::path file_;
  Store* store_;
  Listener listener_;
  std::mutex mutex_;
};

}  // namespace crosscheck::node
