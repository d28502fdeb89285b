#pragma once

#include "solver/algorithm.h"
#include "solver/convergence.h"
#include "solver/factor.h"

namespace crosscheck::solver {

/// One fold's U and V, which never see that fold's votes.
///
/// A voter's row and votes are held multiplied by the root of its weight w, and its ridge is lambda / w. That leaves
/// the RSBE as it is, and makes both halves of a sweep the same unweighted regression.
class Model {
 public:
  Model(const scoring::Matrix& matrix, uint32_t index, const Options& options, Cluster& cluster);

  /// Refits U, then V, then rebalances them.
  void sweep();
  bool converged() const { return convergence_.reached(); }
  double rsbe() const { return rsbe_; }
  void copy_into(Solution& solution) const;

 private:
  const scoring::Matrix& matrix_;
  uint32_t index_;
  uint32_t rank_;
  Factor u_;
  Factor v_;
  double rsbe_of_zeros_;
  double rsbe_;
  bool fitted_ = false;
  Convergence convergence_;
};

}  // namespace crosscheck::solver
