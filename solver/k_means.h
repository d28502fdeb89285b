#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace crosscheck::solver {

using ClusterPoint = std::array<float, 8>;

/// The centres that weighted k-means finds, for the k from 2 to `most` with the best mean silhouette. There is one
/// centre if the points cannot be split. The work grows with the square of their number, so pass a sample.
std::vector<ClusterPoint> find_clusters(std::span<const ClusterPoint> points, std::span<const float> weights,
                                        uint32_t most);

size_t nearest_centre(const ClusterPoint& point, std::span<const ClusterPoint> centres);
float squared_distance(const ClusterPoint& left, const ClusterPoint& right);

}  // namespace crosscheck::solver
