#pragma once

#include <functional>
#include <map>
#include <random>

#include "p2p/network.h"

namespace crosscheck::p2p::sim {

/// Made-up time and chance. One seed gives one run on every machine, so it uses none of the standard distributions,
/// whose results differ between libraries.
class Timeline {
 public:
  using Action = std::function<void()>;

  explicit Timeline(uint64_t seed) : random_(seed) {}

  Time now() const { return now_; }
  uint64_t below(uint64_t bound) { return random_() % bound; }
  bool chance(unsigned percent) { return percent > 0 && below(100) < percent; }
  /// From 0 to `most`.
  Time up_to(Time most) { return Time{below(most.count() + 1)}; }

  /// Actions for one moment run in the order that they were given.
  void after(Time delay, Action action) { actions_.emplace(now_ + delay, std::move(action)); }

  /// Moves on to the next actions and runs them, or to `limit` if that comes first.
  void step(Time limit) {
    now_ = std::max(now_, actions_.empty() ? limit : std::min(limit, actions_.begin()->first));
    while (!actions_.empty() && actions_.begin()->first <= now_) actions_.extract(actions_.begin()).mapped()();
  }

 private:
  std::mt19937_64 random_;
  Time now_{0};
  std::multimap<Time, Action> actions_;
};

}  // namespace crosscheck::p2p::sim
