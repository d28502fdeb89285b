#pragma once

#include <functional>
#include <memory>

#include "node/config.h"

namespace crosscheck::node {

class Routes;
class Store;
class Submitter;

/// The sponsor, the deny list and state scans, with the threads that do their work between calls.
class UserServices {
 public:
  /// Hears of items whose documents have been purged, or may come back.
  using PurgeListener = std::function<void(std::span<const ItemId>)>;

  /// Before the node starts, and before anything reads its documents. The store and the submitter must outlive it.
  static Result<std::unique_ptr<UserServices>> start(const Home& home, Store& store, Submitter& submitter,
                                                     PurgeListener on_purge,
                                                     const std::function<void(const std::exception&)>& on_fault);

  virtual ~UserServices() = default;

  virtual void add_to(Routes& routes) = 0;
};

}  // namespace crosscheck::node
