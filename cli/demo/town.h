#pragma once

#include <thread>

#include "cli/demo/crowd.h"
#include "cli/demo/devnet.h"

namespace crosscheck::cli {

/// Simulated voters who post, vote and stake in every cycle of a devnet, so that a newcomer has pairs to vote on and
/// others to be graded against. All that they do follows from the chain's id and the cycle, so they keep no files.
class Town {
 public:
  static constexpr uint32_t voters = 40;

  /// Returns once they have voted in the open cycle. They go on, on a thread, until this is destroyed.
  static Result<std::unique_ptr<Town>> start(std::span<const DevnetNode> nodes, const std::stop_token& stop);

 private:
  explicit Town(const SecretKey& patron) : patron_(patron) {}

  /// Does what the chain's stages call for, and has not been done.
  Verdict step(client::NodeApi& node, const std::stop_token& stop);
  Verdict vote(client::NodeApi& node, const v1::GetChainResponse& chain, const client::Patience& patience) const;
  void run(const std::stop_token& stop);

  /// Tops up their balances.
  SecretKey patron_;
  std::vector<std::unique_ptr<client::NodeApi>> nodes_;
  uint64_t voted_cycle_ = 0;
  uint64_t revealed_cycle_ = 0;
  std::jthread thread_;
};

}  // namespace crosscheck::cli
