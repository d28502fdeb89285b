#pragma once

#include <cmath>

#include "lab/experiments/study.h"
#include "lab/paper_votes.h"
#include "solver/sbsvd.h"

namespace crosscheck::lab {

/// Sums over a group of voters. The paper's RMSE divides by its voters, not its votes.
struct GroupErrors {
  double voters = 0;
  double votes = 0;
  double squared_votes = 0;
  double squared_errors = 0;

  double rmse() const { return std::sqrt(squared_errors / voters); }
  double rmse_of_zeros() const { return std::sqrt(squared_votes / voters); }
};

struct PaperTrial {
  PaperRequest request;
  std::vector<solver::SbsvdTrial> grid;
  solver::SbsvdTrial best;
  GroupErrors honest;
  GroupErrors adversaries;

  double stake() const { return static_cast<double>(request.adversary_stake.units) / Amount::units_per_token; }
  double error_ratio() const { return adversaries.rmse() / honest.rmse(); }
};

/// Section 4.5 of the News Graph paper: generates the votes of the trial's request, searches SBSVD's grid and fills in
/// the rest.
Verdict run_paper_trial(const PaperGraph& graph, const StudyOptions& options, PaperTrial& trial);

}  // namespace crosscheck::lab
