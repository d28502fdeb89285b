#pragma once

#include <cstddef>
#include <span>

namespace crosscheck::solver {

/// The processes that share one search. Each makes the same calls in the same order. This base is a process alone.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual size_t size() const { return 1; }
  virtual size_t place() const { return 0; }
  /// Gives every process the first one's answer.
  virtual bool agree(bool answer) { return answer; }

  /// Process p has filled in the items from starts[p] up to starts[p + 1]. Afterwards each has them all.
  template <class Item>
  void pool(std::span<Item> items, std::span<const size_t> starts) {
    pool_items(items.data(), sizeof(Item), starts);
  }

 private:
  virtual void pool_items(void* /*items*/, size_t /*item_bytes*/, std::span<const size_t> /*starts*/) {}
};

}  // namespace crosscheck::solver
