#pragma once

#include <span>

#include "node/api/routes.h"
#include "node/api/task_queue.h"
#include "node/config.h"

namespace crosscheck::node {

class Store;

/// The Reader service and the Atom feed, with the index that they answer from. It has threads of its own, so that busy
/// readers never hold up a call that submits. Safe on any thread.
class ReaderService {
 public:
  /// The store must outlive it, and it must outlive the server that is given its routes. `on_fault` hears of a fault in
  /// the store.
  static std::unique_ptr<ReaderService> start(const Home& home, const IndexConfig& config, Store& store,
                                              const TaskQueue::OnException& on_fault);
  virtual ~ReaderService() = default;

  virtual void add_routes(Routes& routes) = 0;
  /// The store has a new block. This takes no time.
  virtual void wake() = 0;
  /// For items whose documents the store has just erased, or taken back. When it returns, the erased ones are in no
  /// answer, and their words are in none of the index's files.
  virtual void purge(std::span<const ItemId> items) = 0;
};

}  // namespace crosscheck::node
