#pragma once

#include "workers/service.h"

namespace crosscheck::workers {

/// Commits a stake in each cycle in which its key has voted, and reveals it. It also reveals a stake that the key
/// committed by hand. It stores nothing: the key and the commitment on chain give the opening.
class StakerService final : public Service {
 public:
  explicit StakerService(Amount amount) : amount_(amount) {}

  Verdict attend(const EarlyScene& scene) override;

 private:
  Amount amount_;
  /// The latest cycles that the log has told of.
  uint64_t logged_commitment_ = 0;
  uint64_t logged_reveal_ = 0;
};

}  // namespace crosscheck::workers
