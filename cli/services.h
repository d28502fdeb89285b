#pragma once

#include <thread>

#include "client/node_api.h"
#include "node/watch/metrics.h"

namespace crosscheck::workers {
class Worker;
}

namespace crosscheck::cli {

class ServiceMetrics;

/// The solver, validator and attester that a config turns on, running on a thread until this is destroyed.
class RunningServices {
 public:
  /// They reach the node through its public API.
  RunningServices(const node::Home& home, const node::ServicesConfig& config, std::unique_ptr<client::NodeApi> node,
                  const SecretKey& key);
  ~RunningServices();

  /// It may outlive the services.
  node::MetricSource metrics() const;

 private:
  std::unique_ptr<client::NodeApi> node_;
  std::unique_ptr<workers::Worker> worker_;
  std::shared_ptr<ServiceMetrics> metrics_;
  std::jthread thread_;
};

}  // namespace crosscheck::cli
