#pragma once

#include <mutex>

#include "crosscheck/v1/state.pb.h"
#include "node/watch/metrics.h"

namespace crosscheck::cli {

/// How the services of one key are doing. Safe on any thread.
class ServiceMetrics {
 public:
  /// After each block that they have looked at, with their account as they last read it.
  void note_step(uint64_t height, const v1::Account& account, size_t troubles);
  void add_to(node::MetricList& metrics) const;

 private:
  mutable std::mutex mutex_;
  uint64_t height_ = 0;
  /// Until the first step, when they started.
  std::chrono::system_clock::time_point stepped_ = std::chrono::system_clock::now();
  uint64_t troubles_ = 0;
  v1::Account account_;
};

}  // namespace crosscheck::cli
