#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>
#include <vector>

#include "core/ids.h"

namespace crosscheck::node {

/// The ids of the latest blocks. A transaction in an older one has expired, so these are all that could be replayed.
class ReplayWindow {
 public:
  bool contains(const TransactionId& id) const { return ids_.contains(id); }

  /// Keeps the latest `lifetime_blocks`.
  void add_block(std::vector<TransactionId> ids, size_t lifetime_blocks) {
    ids_.insert(ids.begin(), ids.end());
    blocks_.push_back(std::move(ids));
    for (; blocks_.size() > lifetime_blocks; blocks_.pop_front()) {
      for (const TransactionId& id : blocks_.front()) ids_.erase(id);
    }
  }

 private:
  std::deque<std::vector<TransactionId>> blocks_;
  boost::unordered_flat_set<TransactionId> ids_;
};

}  // namespace crosscheck::node
