#include "solver/viewpoint_map.h"

#include <oneapi/tbb/parallel_for.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>

#include "solver/k_means.h"

namespace crosscheck::solver {
namespace {

using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr size_t map_panel_size = 1024;
/// Directions have length 1 at most, so centres nearer than this are under 30 degrees apart: shades of one opinion.
constexpr float least_separation = 0.5F;

// A few rows that stand for all.
struct Panel {
  std::vector<uint32_t> rows;
  /// They sum to 1.
  std::vector<float> weights;
};

// Everybody with influence if they fit. Otherwise seats go at even steps of influence along `order`, so that the panel
// has each stretch of that order in proportion.
Panel choose_panel(std::span<const uint32_t> order, std::span<const float> influence, size_t seats) {
  const double total = std::reduce(influence.begin(), influence.end(), 0.0);
  const bool all_fit = influence.size() - static_cast<size_t>(std::ranges::count(influence, 0.0F)) <= seats;
  Panel panel;
  double passed = 0;
  for (const uint32_t row : order) {
    if (influence[row] == 0) continue;
    const double share = influence[row] / total;
    const double steps = static_cast<double>(seats);
    const double weight = all_fit ? share : (std::round((passed + share) * steps) - std::round(passed * steps)) / steps;
    passed += share;
    if (weight == 0) continue;
    panel.rows.push_back(row);
    panel.weights.push_back(static_cast<float>(weight));
  }
  return panel;
}

std::vector<uint32_t> numbers_below(size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Eigen::RowVectorXf as_floats(std::span<const int32_t> row) {
  return Eigen::Map<const Eigen::RowVectorXi>(row.data(), std::ssize(row)).cast<float>() / (1 << scoring::factor_bits);
}

Rows rows_of(const scoring::Factors& factors, const Panel& panel) {
  Rows rows(panel.rows.size(), factors.width());
  for (Eigen::Index i = 0; i < rows.rows(); ++i) rows.row(i) = as_floats(factors.u_row(panel.rows[i]));
  return rows;
}

// A row's direction is its opinion, and its length only how much it has voted. Very short rows are mostly noise, so
// those stay short. What remains is laid along the panel's principal axes.
class Projection {
 public:
  Projection(const scoring::Factors& factors, const Panel& panel) {
    constexpr float short_share_of_square = 1.0F / 16;
    Rows rows = rows_of(factors, panel);
    const Eigen::Map<const Eigen::VectorXf> weights(panel.weights.data(), rows.rows());
    short_square_ = std::max(short_share_of_square * weights.dot(rows.rowwise().squaredNorm()), 1e-12F);
    for (Eigen::Index i = 0; i < rows.rows(); ++i) rows.row(i) = direction_of(rows.row(i));
    mean_ = weights.transpose() * rows;
    rows.rowwise() -= mean_;
    const Rows weighted = weights.asDiagonal() * rows;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> eigen(rows.transpose() * weighted);
    axes_ = eigen.eigenvectors().rightCols(std::min(rows.cols(), std::ssize(ClusterPoint{}))).rowwise().reverse();
    // An axis could point either way. Its long tail goes on the positive side, so that a refit does not mirror the map.
    for (Eigen::Index axis = 0; axis < axes_.cols(); ++axis) {
      const Eigen::VectorXf along = rows * axes_.col(axis);
      if (weights.dot(along.array().cube().matrix()) < 0) axes_.col(axis) *= -1;
    }
  }

  ClusterPoint operator()(std::span<const int32_t> row) const {
    const Eigen::RowVectorXf centred = direction_of(as_floats(row)) - mean_;
    ClusterPoint point{};
    for (Eigen::Index axis = 0; axis < axes_.cols(); ++axis) point[axis] = centred.dot(axes_.col(axis));
    return point;
  }

 private:
  Eigen::RowVectorXf direction_of(const Eigen::RowVectorXf& row) const {
    return row / std::sqrt(row.squaredNorm() + short_square_);
  }

  float short_square_ = 0;
  Eigen::RowVectorXf mean_;
  Eigen::MatrixXf axes_;
};

bool are_distinct(std::span<const ClusterPoint> centres) {
  for (size_t first = 0; first < centres.size(); ++first) {
    for (const ClusterPoint& second : centres.subspan(first + 1)) {
      if (squared_distance(centres[first], second) < least_separation * least_separation) return false;
    }
  }
  return true;
}

std::vector<ClusterPoint> distinct_centres(std::span<const ClusterPoint> points, std::span<const float> weights) {
  std::vector<ClusterPoint> centres = find_clusters(points, weights, max_viewpoints);
  while (!are_distinct(centres)) centres = find_clusters(points, weights, static_cast<uint32_t>(centres.size() - 1));
  return centres;
}

// Two directions are at most 2 apart, and hardly any is more than 1.5 from the mean.
MapPoint place_of(const ClusterPoint& point) { return {point[0] / 1.5F, point[1] / 1.5F}; }

void put_largest_first(ViewpointMap& map) {
  const std::vector<Viewpoint> found = std::exchange(map.viewpoints, {});
  std::vector<uint32_t> order = numbers_below(found.size());
  std::ranges::stable_sort(order, std::greater{}, [&](uint32_t index) { return found[index].voters; });
  std::array<uint8_t, max_viewpoints + 1> renumbered{};
  renumbered.fill(no_viewpoint);
  for (const uint32_t index : order) {
    if (found[index].voters == 0) break;
    renumbered[index] = static_cast<uint8_t>(map.viewpoints.size());
    map.viewpoints.push_back(found[index]);
  }
  for (uint8_t& membership : map.memberships) membership = renumbered[membership];
}

}  // namespace

ViewpointMap map_viewpoints(const scoring::Factors& factors, std::span<const float> influence) {
  const size_t rows = influence.size();
  ViewpointMap map{.memberships = std::vector<uint8_t>(rows, no_viewpoint), .places = std::vector<MapPoint>(rows)};
  const Panel panel = choose_panel(numbers_below(rows), influence, map_panel_size);
  if (panel.rows.empty()) return map;
  const Projection project(factors, panel);
  std::vector<ClusterPoint> points;
  points.reserve(panel.rows.size());
  for (const uint32_t row : panel.rows) points.push_back(project(factors.u_row(row)));
  const std::vector<ClusterPoint> centres = distinct_centres(points, panel.weights);

  tbb::parallel_for(size_t{0}, rows, [&](size_t row) {
    const ClusterPoint point = project(factors.u_row(row));
    map.places[row] = place_of(point);
    if (std::ranges::all_of(factors.u_row(row), [](int32_t factor) { return factor == 0; })) return;
    map.memberships[row] = static_cast<uint8_t>(nearest_centre(point, centres));
  });
  for (size_t index = 0; index < centres.size(); ++index) {
    map.viewpoints.push_back(
        {static_cast<uint32_t>(std::ranges::count(map.memberships, index)), place_of(centres[index])});
  }
  put_largest_first(map);
  return map;
}

std::vector<Lean> find_leans(const scoring::Factors& factors, std::span<const float> influence,
                             const ViewpointMap& map) {
  std::vector<Lean> leans(factors.v.size() / factors.width());
  // Predicting every voter's vote on every relation would cost their product, so a panel drawn across the map stands
  // in.
  constexpr size_t prediction_budget = size_t{1} << 24U;
  const size_t seats = std::clamp<size_t>(prediction_budget / std::max<size_t>(leans.size(), 1), 256, 4096);
  std::vector<uint32_t> order = numbers_below(influence.size());
  std::ranges::stable_sort(order, {}, [&](uint32_t row) { return std::pair(map.memberships[row], map.places[row].x); });
  const Panel panel = choose_panel(order, influence, seats);
  if (panel.rows.empty()) return leans;
  const Rows voters = rows_of(factors, panel) / static_cast<float>(factors.models);
  const Eigen::Map<const Eigen::RowVectorXf> weights(panel.weights.data(), voters.rows());

  constexpr size_t block_size = 128;
  tbb::parallel_for(size_t{0}, leans.size(), block_size, [&](size_t first) {
    Rows relations(std::min(block_size, leans.size() - first), factors.width());
    for (Eigen::Index i = 0; i < relations.rows(); ++i) relations.row(i) = as_floats(factors.v_row(first + i));
    const Rows predictions = relations * voters.transpose();
    for (Eigen::Index i = 0; i < relations.rows(); ++i) {
      leans[first + i].supports = weights.dot(predictions.row(i).cwiseMax(0).cwiseMin(1));
      leans[first + i].opposes = -weights.dot(predictions.row(i).cwiseMin(0).cwiseMax(-1));
    }
  });
  return leans;
}

}  // namespace crosscheck::solver
