#pragma once

#include "credibility/score_finder.h"
#include "lab/draws.h"

/// How well a method does on some of the annotators, judged by what all of them, or the others, say.
namespace crosscheck::lab {

struct ScoreSample {
  credibility::ScoreMatrix matrix;
  /// By the sample's item, the mean of all its scores. This is the paper's oracle, which contains the sample.
  std::vector<double> mean_of_all;
  /// The same without the sample's annotators, if any others scored it.
  std::vector<std::optional<double>> mean_of_rest;
};

/// The items are drawn from those with 50 scores or more, or are the most scored if there are too few of those.
ScoreSample draw_sample(const credibility::ScoreMatrix& all, size_t annotators, size_t items, Random& random);

/// Summed over the items that the sample scores.
struct SquaredErrors {
  double against_all = 0;
  double against_rest = 0;
  double items = 0;

  void add(const ScoreSample& sample, std::span<const double> results);
  /// The shares of the baseline's errors that these are smaller by.
  SquaredErrors removed_from(const SquaredErrors& baseline) const;
};

/// Scores by annotators who each have a bias and a noise of their own, on items of uneven popularity.
credibility::ScoreMatrix make_up_scores(size_t annotators, uint32_t items, Random& random);
/// Every annotator scores item 0, and one item of its own, since a single score would not count.
credibility::ScoreMatrix make_up_popular_item(uint32_t annotators, Random& random);

}  // namespace crosscheck::lab
