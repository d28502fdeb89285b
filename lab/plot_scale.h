#pragma once

#include "lab/plot.h"

namespace crosscheck::lab {

/// Where an axis puts a value, and how it is marked.
class PlotScale {
 public:
  /// `values` are those to be shown. The axis runs between two pixels, in either direction.
  PlotScale(const Axis& axis, std::vector<double> values, double first_pixel, double last_pixel);

  static bool can_show(const Axis& axis, double value);

  double pixel(double value) const;
  const std::vector<double>& ticks() const { return ticks_; }
  std::string label(double tick) const;

 private:
  double position(double value) const;
  void choose_ticks();

  bool logarithmic_;
  double first_pixel_;
  double last_pixel_;
  double low_ = 0;
  double high_ = 1;
  std::vector<double> ticks_;
};

}  // namespace crosscheck::lab
