#pragma once

#include <array>
#include <cstdint>
#include <span>

/// ScoreFinder's steps for one annotator and for one item. Whatever joins them is a sum, so the central form adds in a
/// loop and the distributed form in a tree.
namespace crosscheck::credibility {

/// `mended` is what users know as `default`.
enum class Method : uint8_t { mended, paper, average };

struct Rule {
  Method method = Method::mended;
  /// The lower it is, the more weight a small error costs.
  double gamma = 0.5;
};

/// A score, and its item's result in the iteration before.
struct Rated {
  double score = 0;
  double result = 0;
};

struct Standing {
  double bias = 0;
  double weight = 1;
};

/// Means over all scores, weighted by stake. Only the mended method has them.
struct NetworkMeans {
  double bias = 0;
  double score = 0;
  double weight = 0;
};

using Terms = std::array<double, 4>;

inline void add_to(Terms& sum, const Terms& terms) {
  for (size_t index = 0; index < sum.size(); ++index) sum[index] += terms[index];
}

/// With one score, all of an annotator's difference from the rest would pass for bias.
inline bool is_counted(size_t scores, const Rule& rule) { return scores >= (rule.method == Method::mended ? 2U : 1U); }

/// `rated` is not empty.
Standing judge_annotator(std::span<const Rated> rated, const Rule& rule);

/// `stake` is a share of the largest stake, here and below.
Terms network_terms(const Standing& standing, double stake, size_t scores, double total_score);
NetworkMeans network_means(const Terms& sum, const Rule& rule);

Terms item_terms(double score, const Standing& standing, double stake, const NetworkMeans& means, const Rule& rule);
/// From the sum of the terms of `scores` scores, above zero.
double item_result(const Terms& sum, double scores, const Rule& rule);

}  // namespace crosscheck::credibility
