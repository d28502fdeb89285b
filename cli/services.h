#pragma once

#include <thread>

#include "client/node_api.h"
#include "node/config.h"

namespace crosscheck::workers {
class Worker;
}

namespace crosscheck::cli {

/// The solver, validator and attester that a config turns on, running on a thread until this is destroyed.
class RunningServices {
 public:
  /// Null if the config turns none on. They reach the node through its public API, at `grpc_address`, and sign with
  /// the config's key, which must have no passphrase.
  static Result<std::unique_ptr<RunningServices>> start(const node::Home& home, const node::ServicesConfig& config,
                                                        std::string_view grpc_address);

  RunningServices(const node::Home& home, const node::ServicesConfig& config, std::unique_ptr<client::NodeApi> node,
                  const SecretKey& key);
  ~RunningServices();

 private:
  std::unique_ptr<client::NodeApi> node_;
  std::unique_ptr<workers::Worker> worker_;
  std::jthread thread_;
};

}  // namespace crosscheck::cli
