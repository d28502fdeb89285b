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
  /// They reach the node through its public API.
  RunningServices(const node::Home& home, const node::ServicesConfig& config, std::unique_ptr<client::NodeApi> node,
                  const SecretKey& key);
  ~RunningServices();

 private:
  std::unique_ptr<client::NodeApi> node_;
  std::unique_ptr<workers::Worker> worker_;
  std::jthread thread_;
};

}  // namespace crosscheck::cli
