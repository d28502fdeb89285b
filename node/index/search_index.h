#pragma once

#include <vector>

#include "node/index/sqlite.h"
#include "node/store/blob_store.h"

namespace crosscheck::node::index {

/// Full-text search over the documents that the node holds. Safe on any thread.
class SearchIndex {
 public:
  /// Of each kind of match only the newest count, so that a common word costs no more than a rare one.
  static constexpr int64_t max_matches = 1000;

  struct Matches {
    std::vector<ItemId> in_title;
    /// In the title, the summary and the link together.
    std::vector<ItemId> anywhere;
  };

  SearchIndex(const std::filesystem::path& folder, const BlobStore& blobs);

  IndexFile& file() { return file_; }

  /// Erases every item but those of `held`, and gives the ones among them that have yet to be added, in order.
  std::vector<ItemId> keep_only(std::span<const ItemId> held);
  /// Passes over an item that is there already, or whose document is not held.
  void add(std::span<const ItemId> items);
  /// Erases those of `items` whose documents are gone, and returns once the disk holds none of their words.
  void erase_purged(std::span<const ItemId> items);

  /// `query` is a stranger's text. Nothing in it is an operator.
  Matches find(std::string_view query);

 private:
  void erase(std::span<const ItemId> items);

  const BlobStore* blobs_;
  IndexFile file_;
  /// Keeps two erasures from clearing each other's mark.
  std::mutex erasing_;
};

}  // namespace crosscheck::node::index
