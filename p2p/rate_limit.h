#pragma once

#include <algorithm>

#include "p2p/network.h"

namespace crosscheck::p2p {

/// Lets through `per_second` units a second on average, and `burst` at once.
template <size_t per_second, size_t burst>
class RateLimit {
 public:
  bool remains(Time now) const { return repaid_ < now + cost_of(burst); }
  /// Whether it is as good as new.
  bool is_rested(Time now) const { return repaid_ <= now; }
  /// May overdraw.
  void spend(size_t units, Time now) { repaid_ = std::max<Precise>(repaid_, now) + cost_of(units); }

  bool take(Time now) {
    if (!remains(now)) return false;
    spend(1, now);
    return true;
  }

 private:
  using Precise = std::chrono::microseconds;

  static Precise cost_of(size_t units) { return Precise(std::chrono::seconds(units)) / int64_t{per_second}; }

  /// When the rate will have made up for all that was spent.
  Precise repaid_{0};
};

}  // namespace crosscheck::p2p
