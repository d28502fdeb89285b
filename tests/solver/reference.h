#pragma once

#include <vector>

#include "solver/algorithm.h"

namespace crosscheck::testing {

/// The RSBE and textbook alternating least squares in double precision, sharing no code with the solver.
class Reference {
 public:
  Reference(const scoring::Matrix& matrix, const solver::Solution& start);

  void sweep(int times);
  double rsbe() const;

 private:
  struct Term {
    size_t u_start;
    size_t v_start;
    double vote;
    double weight;
  };

  void refit(std::vector<double>& moving, size_t Term::* moving_start, const std::vector<double>& fixed,
             size_t Term::* fixed_start) const;

  size_t rank_;
  double lambda_;
  std::vector<Term> terms_;
  std::vector<double> u_;
  std::vector<double> v_;
};

}  // namespace crosscheck::testing
