#pragma once

#include <algorithm>

#include "p2p/network.h"

namespace crosscheck::p2p {

/// How much work one peer may cause, counted as bytes sent to it, since a few bytes can ask for a whole block. It may
/// run one second, and one answer, ahead of the rate.
class Allowance {
 public:
  static constexpr size_t bytes_per_second = size_t{64} << 20U;
  /// What an answer costs beside its bytes.
  static constexpr size_t answer_overhead_bytes = 4096;

  bool remains(Time now) const { return repaid_ < now + std::chrono::seconds(1); }

  void spend(size_t size_bytes, Time now) {
    const Precise cost = Precise(std::chrono::seconds(size_bytes + answer_overhead_bytes)) / bytes_per_second;
    repaid_ = std::max<Precise>(repaid_, now) + cost;
  }

 private:
  using Precise = std::chrono::microseconds;

  /// When the rate will have made up for all that was sent.
  Precise repaid_{0};
};

}  // namespace crosscheck::p2p
