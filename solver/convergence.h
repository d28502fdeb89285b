#pragma once

#include <algorithm>

namespace crosscheck::solver {

/// Decides from the gain of each sweep that little more is to be had. One small gain does not show that: gains shrink
/// geometrically, so what remains is the sum of a series, and they grow again as a weak component emerges.
class Convergence {
 public:
  explicit Convergence(double tolerance) : tolerance_(tolerance) {}

  void record(double gain, double rsbe) {
    const double ratio = gain < slowest_ratio * last_gain_ ? gain / last_gain_ : slowest_ratio;
    const double remaining = gain / (1 - ratio);
    last_gain_ = gain;
    quiet_sweeps_ = remaining * safety <= tolerance_ * std::max(rsbe, smallest_rsbe) ? quiet_sweeps_ + 1 : 0;
  }

  bool reached() const { return quiet_sweeps_ >= quiet_sweeps_needed; }

 private:
  static constexpr double slowest_ratio = 0.99;
  /// The ratio creeps upwards as the faster errors die out, so the series understates what remains.
  static constexpr double safety = 2;
  static constexpr int quiet_sweeps_needed = 3;
  /// Where every vote is 0 the RSBE falls to 0, and no gain is small beside that.
  static constexpr double smallest_rsbe = 1e-3;

  double tolerance_;
  double last_gain_ = 0;
  int quiet_sweeps_ = 0;
};

}  // namespace crosscheck::solver
