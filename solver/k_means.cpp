#include "solver/k_means.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace crosscheck::solver {
namespace {

constexpr int restarts = 8;
constexpr int max_rounds = 50;

struct Clustering {
  std::vector<ClusterPoint> centres;
  std::vector<size_t> memberships;
  double cost = std::numeric_limits<double>::infinity();
};

// k-means++. It gives fewer centres than asked for if there are fewer distinct points.
std::vector<ClusterPoint> seed_centres(std::span<const ClusterPoint> points, std::span<const float> weights,
                                       size_t count, std::mt19937_64& random) {
  std::vector<ClusterPoint> centres;
  std::vector<double> chances(weights.begin(), weights.end());
  while (centres.size() < count && std::ranges::max(chances) > 0) {
    centres.push_back(points[std::discrete_distribution<size_t>(chances.begin(), chances.end())(random)]);
    for (size_t i = 0; i < points.size(); ++i) {
      chances[i] = weights[i] * squared_distance(points[i], centres[nearest_centre(points[i], centres)]);
    }
  }
  return centres;
}

Clustering settle_centres(std::span<const ClusterPoint> points, std::span<const float> weights,
                          std::vector<ClusterPoint> centres) {
  std::vector<size_t> memberships(points.size(), centres.size());
  double cost = 0;
  bool moved = true;
  for (int round = 0; moved && round < max_rounds; ++round) {
    moved = false;
    cost = 0;
    std::vector<ClusterPoint> sums(centres.size());
    std::vector<float> totals(centres.size());
    for (size_t i = 0; i < points.size(); ++i) {
      const size_t nearest = nearest_centre(points[i], centres);
      moved |= nearest != memberships[i];
      memberships[i] = nearest;
      cost += weights[i] * squared_distance(points[i], centres[nearest]);
      totals[nearest] += weights[i];
      for (size_t axis = 0; axis < points[i].size(); ++axis) sums[nearest][axis] += weights[i] * points[i][axis];
    }
    for (size_t cluster = 0; cluster < centres.size(); ++cluster) {
      if (totals[cluster] == 0) continue;
      std::ranges::transform(sums[cluster], centres[cluster].begin(), [&](float sum) { return sum / totals[cluster]; });
    }
  }
  return {std::move(centres), std::move(memberships), cost};
}

// Weighted, and not divided by the total weight.
double silhouette_sum(std::span<const ClusterPoint> points, std::span<const float> weights,
                      const Clustering& clustering) {
  const size_t count = clustering.centres.size();
  double sum = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    std::vector<double> distances(count);
    std::vector<double> totals(count);
    for (size_t other = 0; other < points.size(); ++other) {
      if (other == i) continue;
      distances[clustering.memberships[other]] +=
          weights[other] * std::sqrt(squared_distance(points[i], points[other]));
      totals[clustering.memberships[other]] += weights[other];
    }
    const size_t own = clustering.memberships[i];
    double outside = std::numeric_limits<double>::infinity();
    for (size_t cluster = 0; cluster < count; ++cluster) {
      if (cluster != own && totals[cluster] > 0) outside = std::min(outside, distances[cluster] / totals[cluster]);
    }
    if (totals[own] == 0 || outside == 0 || std::isinf(outside)) continue;
    const double inside = distances[own] / totals[own];
    sum += weights[i] * (outside - inside) / std::max(outside, inside);
  }
  return sum;
}

}  // namespace

float squared_distance(const ClusterPoint& left, const ClusterPoint& right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0F, std::plus{},
                               [](float first, float second) { return (first - second) * (first - second); });
}

size_t nearest_centre(const ClusterPoint& point, std::span<const ClusterPoint> centres) {
  const auto nearest = std::ranges::min_element(
      centres, {}, [&](const ClusterPoint& centre) { return squared_distance(point, centre); });
  return static_cast<size_t>(nearest - centres.begin());
}

std::vector<ClusterPoint> find_clusters(std::span<const ClusterPoint> points, std::span<const float> weights,
                                        uint32_t most) {
  std::mt19937_64 random(1);
  std::vector<ClusterPoint> chosen = settle_centres(points, weights, {ClusterPoint{}}).centres;
  double best_silhouette = 0;
  for (size_t count = 2; count <= most; ++count) {
    Clustering best;
    for (int restart = 0; restart < restarts; ++restart) {
      Clustering tried = settle_centres(points, weights, seed_centres(points, weights, count, random));
      if (tried.cost < best.cost) best = std::move(tried);
    }
    if (const double silhouette = silhouette_sum(points, weights, best); silhouette > best_silhouette) {
      best_silhouette = silhouette;
      chosen = std::move(best.centres);
    }
  }
  return chosen;
}

}  // namespace crosscheck::solver
