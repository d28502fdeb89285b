#include "credibility/steps.h"

#include <algorithm>
#include <cmath>

namespace crosscheck::credibility {
namespace {

constexpr double least_weight = 0.01;
/// Each item starts with this many scores of typical weight at the network's mean.
constexpr double prior_scores = 2;

}  // namespace

Standing judge_annotator(std::span<const Rated> rated, const Rule& rule) {
  double difference = 0;
  double distance = 0;
  for (const auto& [score, result] : rated) {
    difference += score - result;
    distance += std::abs(score - result);
  }
  const auto count = static_cast<double>(rated.size());
  const double weight = 1 - std::pow(distance / count, rule.gamma);
  return {difference / count, rule.method == Method::mended ? std::max(weight, least_weight) : weight};
}

Terms network_terms(const Standing& standing, double stake, size_t scores, double total_score) {
  const double share = stake * static_cast<double>(scores);
  return {share, share * standing.bias, stake * total_score, share * standing.weight};
}

NetworkMeans network_means(const Terms& sum, const Rule& rule) {
  const auto& [share, bias, score, weight] = sum;
  if (rule.method != Method::mended || share <= 0) return {};
  return {std::clamp(bias / share, -1.0, 1.0), std::clamp(score / share, 0.0, 1.0),
          std::clamp(weight / share, 0.0, 1.0)};
}

Terms item_terms(double score, const Standing& standing, double stake, const NetworkMeans& means, const Rule& rule) {
  double unbiased = score - (standing.bias - means.bias);
  if (rule.method == Method::mended) unbiased = std::clamp(unbiased, 0.0, 1.0);
  const double weight = stake * standing.weight;
  // Every score brings the network's means along, so that an item's own sums are enough to give its result.
  return {weight * unbiased, weight, means.weight * means.score, means.weight};
}

double item_result(const Terms& sum, double scores, const Rule& rule) {
  const auto& [weighted, weight, prior_weighted, prior_weight] = sum;
  const double prior_share = prior_scores / scores;
  const double divisor = weight + prior_share * prior_weight;
  // The paper's weights can cancel, and then no score says anything.
  if (divisor == 0) return 0.5;
  const double result = (weighted + prior_share * prior_weighted) / divisor;
  return rule.method == Method::mended ? std::clamp(result, 0.0, 1.0) : result;
}

}  // namespace crosscheck::credibility
