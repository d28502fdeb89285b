#include "lab/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "lab/plot_scale.h"

namespace crosscheck::lab {
namespace {

// In pixels.
constexpr double plot_width = 560;
constexpr double plot_height = 400;
constexpr double area_left = 84;
constexpr double area_right = plot_width - 24;
constexpr double area_bottom = plot_height - 52;
constexpr double legend_top = 48;
constexpr double legend_line = 19;
// Keeps markers, and the notes above them, clear of the area's edges.
constexpr double inset = 14;
// A generous mean for the font, by which text is laid out.
constexpr double letter_width = 7.6;

constexpr size_t max_scatter_points = 4000;
constexpr size_t max_line_markers = 16;
constexpr size_t max_legend_entries = 16;
constexpr size_t max_label_letters = 48;

struct SeriesStyle {
  std::string_view colour;
  std::string_view dashes;
  // A path about the present point.
  std::string_view marker;
};

// Dark enough to read on white, and apart for most kinds of colour blindness.
constexpr std::array<SeriesStyle, 8> series_styles{{
    {"#0072b2", "none", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z"},
    {"#d55e00", "8 4", "m-3.5-3.5h7v7h-7z"},
    {"#00875f", "2 3", "m0-5l4.5 8h-9z"},
    {"#a8438a", "10 3 2 3", "m0-5l5 5l-5 5l-5-5z"},
    {"#222222", "4 4", "m0 5l4.5-8h-9z"},
    {"#9a7100", "14 4", "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"},
    {"#3b97c9", "8 3 2 3 2 3", "m-4.5-4.5h9l-9 9h9z"},
    {"#6b6b6b", "2 7", "m5 0l-8 4.5v-9z"},
}};

// When the styles run out they come round again, hollow.
std::string markers(size_t series, std::string_view path, double opacity = 1) {
  const std::string_view colour = series_styles[series % series_styles.size()].colour;
  return fmt::format(R"(<path d="{}" fill="{}" stroke="{}" opacity="{}"/>)", path,
                     series < series_styles.size() ? colour : "#fff", colour, opacity);
}

std::string marker_at(size_t series, double x, double y) {
  return fmt::format("M{:.1f} {:.1f}{}", x, y, series_styles[series % series_styles.size()].marker);
}

std::string stroke(size_t series, std::string_view path) {
  const SeriesStyle& style = series_styles[series % series_styles.size()];
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}"/>)", path,
                     style.colour, style.dashes);
}

std::string text_at(double x, double y, std::string_view anchor, std::string_view text, std::string_view style = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, style,
                     escape_markup(text));
}

std::string svg_of(double width, double height, std::string_view title, std::string_view body) {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(role="img" font-family="sans-serif" font-size="13" fill="#222"><title>{2}</title>)"
                     R"(<rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)"
                     "\n",
                     width, height, escape_markup(title), body);
}

std::string short_label(std::string_view label) {
  if (label.size() <= max_label_letters) return std::string(label);
  size_t end = max_label_letters;
  // Not in the middle of a character.
  while (end > 0 && (static_cast<uint8_t>(label[end]) & 0xC0U) == 0x80U) --end;
  return std::string(label.substr(0, end)) + "…";
}

// Lies between the title and the plot's area, and wraps.
struct Legend {
  std::string svg;
  double bottom = legend_top - 10;

  Legend() = default;
  Legend(std::span<const Series> series, bool with_lines) {
    const double key_width = with_lines ? 34 : 12;
    double x = area_left;
    double y = legend_top;
    for (size_t index = 0; index < std::min(series.size(), max_legend_entries); ++index) {
      if (series[index].label.empty()) continue;
      const std::string label = short_label(series[index].label);
      const double width = key_width + 5 + (letter_width * static_cast<double>(label.size()));
      if (x > area_left && x + width > plot_width) {
        x = area_left;
        y += legend_line;
      }
      if (with_lines) svg += stroke(index, fmt::format("M{:.1f} {}h{}", x, y - 4, key_width));
      svg += markers(index, marker_at(index, x + (key_width / 2), y - 4));
      svg += text_at(x + key_width + 5, y, "start", label);
      x += width + 10;
      bottom = y + 10;
    }
  }
};

std::vector<double> coordinates(std::span<const Series> series, double Point::* coordinate) {
  std::vector<double> values;
  for (const Series& one : series) {
    for (const Point& point : one.points) values.push_back(point.*coordinate);
  }
  return values;
}

class Canvas {
 public:
  Canvas(const Frame& frame, std::span<const Series> series, const Legend& legend)
      : frame_(frame),
        x_(frame.x, coordinates(series, &Point::x), area_left + inset, area_right - inset),
        y_(frame.y, coordinates(series, &Point::y), area_bottom - (inset / 2), legend.bottom + inset),
        body_(legend.svg) {
    std::string grid;
    for (const double tick : x_.ticks()) {
      grid += fmt::format("M{:.1f} {}V{}", x_.pixel(tick), legend.bottom, area_bottom);
      body_ += text_at(x_.pixel(tick), area_bottom + 18, "middle", x_.label(tick));
    }
    for (const double tick : y_.ticks()) {
      grid += fmt::format("M{} {:.1f}H{}", area_left, y_.pixel(tick), area_right);
      body_ += text_at(area_left - 6, y_.pixel(tick) + 4, "end", y_.label(tick));
    }
    body_ += fmt::format(R"(<path d="{}" stroke="#e2e2e2"/><path d="M{} {}V{}H{}" fill="none" stroke="#555"/>)", grid,
                         area_left, legend.bottom, area_bottom, area_right);
    body_ += text_at(plot_width / 2, 24, "middle", frame.title, R"(font-size="15" font-weight="bold")");
    body_ += text_at((area_left + area_right) / 2, plot_height - 12, "middle", frame.x.label);
    body_ +=
        text_at(-(legend.bottom + area_bottom) / 2, 18, "middle", frame.y.label, R"svg(transform="rotate(-90)")svg");
  }

  // In pixels, without those that cannot be shown.
  std::vector<Point> place(std::span<const Point> points) const {
    std::vector<Point> placed;
    for (const Point& point : points) {
      if (!PlotScale::can_show(frame_.x, point.x) || !PlotScale::can_show(frame_.y, point.y)) continue;
      placed.push_back({x_.pixel(point.x), y_.pixel(point.y), point.note});
    }
    return placed;
  }

  void add(std::string_view svg) { body_ += svg; }

  // Marks every `stride`th point.
  void mark(size_t series, std::span<const Point> placed, size_t stride, double opacity) {
    std::string path;
    for (size_t i = 0; i < placed.size(); i += stride) {
      const Point& point = placed[i];
      path += marker_at(series, point.x, point.y);
      if (point.note.empty()) continue;
      const std::string note = short_label(point.note);
      // To the right, clear of a falling line, where there is room.
      const double x = std::min(point.x + 4, plot_width - (letter_width * 0.85 * static_cast<double>(note.size())));
      body_ += text_at(x, point.y - 10, "start", note,
                       R"(font-size="11" stroke="#fff" stroke-width="4" paint-order="stroke")");
    }
    body_ += markers(series, path, opacity);
  }

  std::string finish() const { return svg_of(plot_width, plot_height, frame_.title, body_); }

 private:
  const Frame& frame_;
  PlotScale x_;
  PlotScale y_;
  std::string body_;
};

size_t stride_for(size_t count, size_t most) { return std::max<size_t>(1, (count + most - 1) / most); }

}  // namespace

std::string line_plot(const Frame& frame, std::span<const Series> series) {
  Canvas canvas(frame, series, Legend(series, true));
  for (size_t index = 0; index < series.size(); ++index) {
    const std::vector<Point> placed = canvas.place(series[index].points);
    std::string path;
    for (const Point& point : placed)
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', point.x, point.y);
    canvas.add(stroke(index, path));
    canvas.mark(index, placed, stride_for(placed.size(), max_line_markers), 1);
  }
  return canvas.finish();
}

std::string scatter_plot(const Frame& frame, std::span<const Series> series) {
  Canvas canvas(frame, series, Legend(series, false));
  size_t count = 0;
  for (const Series& one : series) count += one.points.size();
  const size_t stride = stride_for(count, max_scatter_points);
  for (size_t index = 0; index < series.size(); ++index) {
    canvas.mark(index, canvas.place(series[index].points), stride, 0.7);
  }
  if (stride > 1) {
    canvas.add(
        text_at(plot_width - 4, plot_height - 12, "end", fmt::format("1 point in {}", stride), R"(font-size="11")"));
  }
  return canvas.finish();
}

std::string histogram(const Frame& frame, std::span<const double> values, size_t bins) {
  Frame linear = frame;
  linear.x.logarithmic = linear.y.logarithmic = false;
  linear.y.from = 0;
  std::vector<double> shown(values.begin(), values.end());
  std::erase_if(shown, [&](double value) { return !PlotScale::can_show(linear.x, value); });
  const double some = shown.empty() ? 0 : shown.front();
  double low = frame.x.from.value_or(some);
  double high = frame.x.to.value_or(some);
  for (const double value : shown) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  bins = std::max<size_t>(bins, 1);
  const double width = (high - low > 1e-90 ? high - low : 1) / static_cast<double>(bins);

  // Each bar's upper left corner, then the foot of the last.
  Series corners;
  for (size_t bin = 0; bin <= bins; ++bin) corners.points.push_back({.x = low + (width * static_cast<double>(bin))});
  for (const double value : shown) ++corners.points[std::min(static_cast<size_t>((value - low) / width), bins - 1)].y;
  // Counts are whole, and so should the marks be.
  linear.y.to = std::max(frame.y.to.value_or(0), 5.0);

  Canvas canvas(linear, std::span(&corners, 1), Legend());
  const std::vector<Point> placed = canvas.place(corners.points);
  for (size_t bin = 0; bin + 1 < placed.size(); ++bin) {
    const double height = placed.back().y - placed[bin].y;
    if (height <= 0) continue;
    // A rare value must not look like none.
    const double drawn = std::max(height, 1.5);
    canvas.add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)",
                           placed[bin].x + 0.5, placed.back().y - drawn,
                           std::max(placed[bin + 1].x - placed[bin].x - 1, 0.5), drawn, series_styles[0].colour));
  }
  return canvas.finish();
}

std::string panels(std::string_view title, std::span<const std::string> plots, size_t columns) {
  constexpr double heading_height = 40;
  columns = std::max<size_t>(columns, 1);
  const double width = plot_width * static_cast<double>(columns);
  std::string body = text_at(width / 2, 28, "middle", title, R"(font-size="18" font-weight="bold")");
  double bottom = heading_height;
  for (size_t index = 0; index < plots.size(); ++index) {
    if (index % columns == 0) bottom += plot_height;
    body += fmt::format(R"svg(<g transform="translate({} {})">{}</g>)svg",
                        plot_width * static_cast<double>(index % columns), bottom - plot_height, plots[index]);
  }
  return svg_of(width, bottom, title, body);
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").contains(letter)) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace crosscheck::lab
