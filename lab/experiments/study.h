#pragma once

#include <functional>
#include <variant>

#include "credibility/score_finder.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {

/// One result, which is written as NAME.csv and NAME.svg, and shown in index.html.
struct Exhibit {
  using Value = std::variant<double, std::string>;

  std::string name;
  std::string caption;
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows;
  /// From lab/plot.h.
  std::string plot;
};

struct StudyOptions {
  uint64_t seed = 1;
  /// Of SBSVD.
  uint32_t repetitions = 1000;
  /// The honest voters that the scoring rules are compared on. Without them a crowd is made up.
  std::optional<VoteTable> votes;
  /// For ScoreTree's figures. Without them scores are made up.
  std::optional<credibility::ScoreMatrix> scores;
};

struct Study {
  std::string_view name;
  Result<std::vector<Exhibit>> (*run)(const StudyOptions& options);
};

/// What `crosscheck experiment` runs. To add a paper's figures, write a function in a file of this folder, declare it
/// below and list it in study.cpp.
std::span<const Study> all_studies();

Result<std::vector<Exhibit>> study_degrees(const StudyOptions& options);
Result<std::vector<Exhibit>> study_sbsvd_grid(const StudyOptions& options);
Result<std::vector<Exhibit>> study_adversary_stakes(const StudyOptions& options);
Result<std::vector<Exhibit>> study_noise(const StudyOptions& options);
Result<std::vector<Exhibit>> study_balanced_votes(const StudyOptions& options);
Result<std::vector<Exhibit>> study_scoring_rules(const StudyOptions& options);
Result<std::vector<Exhibit>> study_score_accuracy(const StudyOptions& options);
Result<std::vector<Exhibit>> study_score_messages(const StudyOptions& options);

/// Calls run(0) to run(count - 1) on all threads, and gives the first failure in that order.
Verdict run_trials(size_t count, const std::function<Verdict(size_t)>& run);

/// Into a folder that exists.
Verdict write_exhibits(const std::filesystem::path& folder, std::span<const Exhibit> exhibits);

}  // namespace crosscheck::lab
