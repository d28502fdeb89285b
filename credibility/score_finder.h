#pragma once

#include <vector>

#include "credibility/steps.h"

/// ScoreFinder on one machine.
namespace crosscheck::credibility {

struct Score {
  uint32_t item = 0;
  /// From 0 to 1.
  double value = 0;
};

struct ScoreMatrix {
  uint32_t items = 0;
  /// For each annotator its scores, by ascending item.
  std::vector<std::vector<Score>> rows;
};

struct Credibilities {
  uint32_t iterations = 0;
  /// Both by item. One with no counted score gets the mean of all that are.
  std::vector<double> results;
  std::vector<uint32_t> counted;
};

/// Every annotator has the same stake. It stops once the results stand still, or after 200 iterations.
Credibilities find_scores(const ScoreMatrix& matrix, const Rule& rule);

/// The standing of one row, given each item's result.
Standing judge_row(std::span<const Score> row, std::span<const double> results, const Rule& rule);
double total_of(std::span<const Score> row);

}  // namespace crosscheck::credibility
