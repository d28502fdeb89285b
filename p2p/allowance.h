#pragma once

#include "p2p/rate_limit.h"

namespace crosscheck::p2p {

/// How much work one peer may cause, counted as bytes sent to it, since a few bytes can ask for a whole block. It may
/// run one second, and one answer, ahead of the rate.
class Allowance {
 public:
  static constexpr size_t bytes_per_second = size_t{64} << 20U;
  /// What an answer costs beside its bytes.
  static constexpr size_t answer_overhead_bytes = 4096;

  bool remains(Time now) const { return rate_.remains(now); }
  void spend(size_t size_bytes, Time now) { rate_.spend(size_bytes + answer_overhead_bytes, now); }

 private:
  RateLimit<bytes_per_second, bytes_per_second> rate_;
};

}  // namespace crosscheck::p2p
