#pragma once

#include "contracts/scoring/matrix.h"
#include "solver/verdicts.h"

namespace crosscheck::solver {

/// A place on the viewpoint map. Nearly all lie within -1 to 1.
struct MapPoint {
  float x = 0;
  float y = 0;
};

struct Viewpoint {
  uint32_t voters = 0;
  MapPoint centre;
};

struct ViewpointMap {
  /// The largest first.
  std::vector<Viewpoint> viewpoints;
  /// For each row.
  std::vector<uint8_t> memberships;
  std::vector<MapPoint> places;
};

/// Clusters the rows of U, all folds side by side. Rows shape the map by their `influence`, and then every row that has
/// factors joins the nearest viewpoint. If no row has influence there are no viewpoints.
ViewpointMap map_viewpoints(const scoring::Factors& factors, std::span<const float> influence);

/// For each column, what the mean of the folds' models expects of the rows, weighed by their `influence`.
std::vector<Lean> find_leans(const scoring::Factors& factors, std::span<const float> influence,
                             const ViewpointMap& map);

}  // namespace crosscheck::solver
