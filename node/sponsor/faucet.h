#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include "contracts/state.h"
#include "core/amount.h"
#include "core/keys.h"
#include "crosscheck/v1/sponsor.pb.h"
#include "node/submitter.h"

namespace crosscheck::node {

/// Gives newcomers on a devnet or testnet enough to vote and stake with. Safe on any thread.
class Faucet {
 public:
  using Time = std::chrono::steady_clock::time_point;

  static constexpr Amount grant = Amount::tokens(100);
  static constexpr size_t grants_per_minute = 60;
  static constexpr ptrdiff_t grants_per_caller_hour = 10;

  Faucet(const SecretKey& key, Submitter& submitter) : key_(key), submitter_(&submitter) {}

  /// Whether it has anything to give on this chain.
  Verdict check_open(const contracts::StateReader& state) const;
  /// Returns once the mempool has judged the grant. `caller` is a network address, or empty for this machine.
  Result<v1::RequestTokensResponse> request(const contracts::StateReader& state, ByteView address, std::string caller,
                                            Time now);

 private:
  struct Grant {
    Time time;
    Address recipient;
    std::string caller;
  };

  /// Counts the grant against the limits, if they and the sponsor's balance allow it.
  Verdict book(const Grant& wanted, Amount balance);

  SecretKey key_;
  Submitter* submitter_;
  std::mutex mutex_;
  /// Those of the last hour, oldest first.
  std::deque<Grant> grants_;
};

}  // namespace crosscheck::node
