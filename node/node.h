#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/keys.h"
#include "node/watch/metrics.h"

namespace crosscheck::node {

/// A running node: store, peers, consensus and API, on threads of its own.
class Node {
 public:
  /// Called once, on one of the node's threads, if a fault such as a full disk has halted the node. It should only
  /// wake whoever owns the node, who then destroys it.
  using FaultHandler = std::function<void(const Error&)>;

  /// Returns once the node is listening. A node that is no producer can host ScoreTree with a bonded account's key.
  static Result<std::unique_ptr<Node>> start(const std::filesystem::path& home, FaultHandler on_fault,
                                             const std::optional<SecretKey>& bonded_key = {});

  /// Stops cleanly: the API first, then the peers, consensus and the store.
  virtual ~Node() = default;

  /// HOST:PORT, with the port that was bound.
  virtual std::string grpc_address() const = 0;
  virtual std::string http_address() const = 0;
  virtual std::string peer_address() const = 0;

  /// Adds to what /metrics shows.
  virtual void include_metrics(MetricSource source) = 0;
};

}  // namespace crosscheck::node
