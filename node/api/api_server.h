#pragma once

#include <functional>
#include <memory>

#include "node/api/routes.h"
#include "node/config.h"
#include "node/exchange/exchange.h"

namespace crosscheck::node {

/// The public API on its ports, with threads of its own.
class ApiServer {
 public:
  /// Hears of a disk fault that a call ran into, on one of the server's threads. The node should stop.
  using FaultHandler = std::function<void(const Error&)>;

  /// Call it before the node starts, since it listens for commits. It serves its own services and `routes` at once. The
  /// store, the submitter and the exchange must outlive it; the submitter may go on calling back after it has gone.
  static Result<std::unique_ptr<ApiServer>> start(const Home& home, const ApiConfig& config, Routes routes,
                                                  Store& store, Submitter& submitter, Exchange& exchange,
                                                  FaultHandler on_fault);

  /// Answers every open call, and returns when none is left.
  virtual ~ApiServer() = default;

  /// With the ports that were bound.
  virtual Endpoint grpc_address() const = 0;
  virtual Endpoint http_address() const = 0;
};

}  // namespace crosscheck::node
