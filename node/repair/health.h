#pragma once

#include <chrono>

#include "node/store/store.h"

/// What a node checks of its own store.
namespace crosscheck::node {

/// That the stored values hash to the latest state root. So that starting stays quick, it gives up, and passes, once it
/// has read `max_bytes`, with each key counted as at least 256. Nothing may commit meanwhile.
Verdict check_state_root(Store& store, size_t max_bytes = size_t{256} << 20U);

class SpaceWatch {
 public:
  explicit SpaceWatch(std::filesystem::path folder, uint64_t low_bytes = uint64_t{2} << 30U)
      : folder_(std::move(folder)), low_bytes_(low_bytes) {}

  /// A warning, at most once a minute, while the folder's disk is low on space.
  std::optional<std::string> check(std::chrono::milliseconds now);

 private:
  std::filesystem::path folder_;
  uint64_t low_bytes_;
  std::chrono::milliseconds next_check_{0};
};

}  // namespace crosscheck::node
