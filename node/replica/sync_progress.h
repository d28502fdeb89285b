#pragma once

#include <optional>

#include "core/ids.h"
#include "p2p/network.h"

namespace crosscheck::node {

/// Logs how far a long spell of catching up has come. A short one passes in silence.
class SyncProgress {
 public:
  /// After each block. `goal` is a later height, or nothing once the node is not behind.
  void reached(Height height, std::optional<Height> goal, p2p::Time now);

 private:
  struct Mark {
    Height height;
    p2p::Time time{0};
  };

  std::optional<Mark> start_;
  Mark last_line_;
};

}  // namespace crosscheck::node
