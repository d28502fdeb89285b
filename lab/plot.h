#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Plots as SVG, to save as files or to put inside a page. Each series has its own marker and dashes as well as its own
/// colour. Any text is safe to pass, and points that an axis cannot show are left out.
namespace crosscheck::lab {

struct Point {
  double x = 0;
  double y = 0;
  /// Written beside the point.
  std::string note;
};

struct Series {
  /// For the legend, which lists the series that have one.
  std::string label;
  std::vector<Point> points;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  /// The axis reaches at least this far.
  std::optional<double> from;
  std::optional<double> to;
  /// Where to mark it. If none are given, round numbers are chosen.
  std::vector<double> ticks;
};

struct Frame {
  std::string title;
  Axis x;
  Axis y;
};

std::string line_plot(const Frame& frame, std::span<const Series> series);
/// Of more than 4,000 points an even sample is drawn, and the plot says so.
std::string scatter_plot(const Frame& frame, std::span<const Series> series);
/// The bins span the values and the x axis's `from` and `to`. Both axes are linear.
std::string histogram(const Frame& frame, std::span<const double> values, size_t bins = 20);

/// Plots from the functions above, in a grid.
std::string panels(std::string_view title, std::span<const std::string> plots, size_t columns);

/// For the text or a quoted attribute of SVG or HTML. Control codes are spelt out, as printable() has them.
std::string escape_markup(std::string_view text);

}  // namespace crosscheck::lab
