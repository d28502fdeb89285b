#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>
#include <vector>

#include "core/ids.h"

namespace crosscheck::node {

/// The ids of the latest blocks. A transaction in an older one has expired, so these are all that could be replayed.
class ReplayWindow {
 public:
  explicit ReplayWindow(size_t lifetime_blocks) : lifetime_blocks_(lifetime_blocks) {}

  bool contains(const TransactionId& id) const { return ids_.contains(id); }

  void add_block(std::vector<TransactionId> ids) {
    ids_.insert(ids.begin(), ids.end());
    blocks_.push_back(std::move(ids));
    if (blocks_.size() <= lifetime_blocks_) return;
    for (const TransactionId& id : blocks_.front()) ids_.erase(id);
    blocks_.pop_front();
  }

 private:
  size_t lifetime_blocks_;
  std::deque<std::vector<TransactionId>> blocks_;
  boost::unordered_flat_set<TransactionId> ids_;
};

}  // namespace crosscheck::node
