#pragma once

#include "client/sending.h"

namespace crosscheck::cli {

/// What came of the transactions that were sent while the clock ran.
class LoadTally {
 public:
  /// Every transaction of a batch counts as having waited until its last one was final.
  void add_batch(std::span<const Result<client::Final>> fates, std::chrono::duration<double> waited);
  void add_time(std::chrono::duration<double> elapsed) { elapsed_ += elapsed; }

  std::chrono::duration<double> elapsed() const { return elapsed_; }
  uint64_t succeeded() const { return succeeded_; }
  /// Refused, failed in a block, or never final.
  uint64_t lost() const { return lost_; }
  const std::string& first_loss() const { return first_loss_; }
  /// The wait that this share of the successful transactions did not exceed.
  double latency_ms(double share) const;

 private:
  std::chrono::duration<double> elapsed_{};
  uint64_t succeeded_ = 0;
  uint64_t lost_ = 0;
  std::string first_loss_;
  /// Each batch's wait and its successes.
  std::vector<std::pair<double, uint64_t>> waits_ms_;
};

struct FiringLimits {
  /// Batches on their way at once, over all the nodes.
  size_t lanes = 0;
  std::chrono::duration<double> time{};
  /// Nothing more is sent once the chain has this height, since it might expire before a block takes it.
  Height last_height;
};

/// Sends batches in order until they or the limits run out, and then waits, on the clock, for those on their way.
/// A node that stops answering gets no more.
void fire(std::span<const std::unique_ptr<client::NodeApi>> nodes, std::span<v1::SubmitRequest> batches,
          const FiringLimits& limits, LoadTally& tally);

}  // namespace crosscheck::cli
