#pragma once

#include <memory>

#include "lab/vote_table.h"
#include "solver/assessment.h"

namespace crosscheck::lab {

/// A vote file, solved and assessed.
struct Analysis {
  std::filesystem::path source;
  VoteTable table;
  TableMatrix dealt;
  std::string algorithm;
  std::shared_ptr<const scoring::Factors> factors;
  std::vector<solver::Progress> history;
  double rsbe = 0;
  double rsbe_lower_bound = 0;
  solver::Assessment assessment;

  /// Of the matrix's voters, from 0 to 1.
  double mean_grade() const;
  size_t count_of(solver::RelationVerdict verdict) const;
};

/// In the order that results list them.
inline constexpr std::array all_verdicts{solver::RelationVerdict::supports, solver::RelationVerdict::neutral,
                                         solver::RelationVerdict::opposes, solver::RelationVerdict::contested,
                                         solver::RelationVerdict::too_few_votes};

/// Makes the folder. Refuses it if writing there would replace `source`, or any file but an earlier analysis's.
Verdict prepare_analysis_folder(const std::filesystem::path& folder, const std::filesystem::path& source);
/// report.html, voters.csv, relations.csv, votes.csv, u.npy and v.npy.
Verdict write_analysis(const std::filesystem::path& folder, const Analysis& analysis);

}  // namespace crosscheck::lab
