#pragma once

#include "workers/service.h"

namespace crosscheck::workers {

/// Claims every staker's reward with its proof, which also refutes any false unproven claim.
class ClaimService final : public Service {
 public:
  explicit ClaimService(uint32_t delay_blocks) : delay_blocks_(delay_blocks) {}

  Verdict act(const Scene& scene) override;
  void forget(uint64_t cycle) override { passes_.erase(cycle); }

 private:
  /// A walk over all the rows, a page a block.
  struct Pass {
    uint32_t pages_done = 0;
    uint64_t start_height = 0;
  };

  uint32_t delay_blocks_;
  std::map<uint64_t, Pass> passes_;
};

}  // namespace crosscheck::workers
