#include "lab/plot_scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace crosscheck::lab {
namespace {

constexpr double most_intervals = 6;

// The least of 1, 2 or 5 times a power of ten that is no less than this.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= least) return digit * power;
  }
  return 10 * power;
}

}  // namespace

PlotScale::PlotScale(const Axis& axis, std::vector<double> values, double first_pixel, double last_pixel)
    : logarithmic_(axis.logarithmic), first_pixel_(first_pixel), last_pixel_(last_pixel), ticks_(axis.ticks) {
  const auto hidden = [&](double value) { return !can_show(axis, value); };
  std::erase_if(ticks_, hidden);
  values.insert(values.end(), ticks_.begin(), ticks_.end());
  values.insert(values.end(), {axis.from.value_or(NAN), axis.to.value_or(NAN)});
  std::erase_if(values, hidden);
  if (!values.empty()) {
    low_ = position(std::ranges::min(values));
    high_ = position(std::ranges::max(values));
  }
  // Labels could not tell closer values apart.
  if (const double least_span = 1e-6 * std::abs(high_); high_ - low_ <= std::max(least_span, 1e-100)) {
    const double half = std::abs(high_) < 1e-100 ? 1 : std::abs(high_) / 10;
    low_ -= half;
    high_ += half;
  }
  if (ticks_.empty()) choose_ticks();
}

bool PlotScale::can_show(const Axis& axis, double value) {
  return std::abs(value) < 1e100 && (!axis.logarithmic || value > 1e-100);
}

void PlotScale::choose_ticks() {
  double step = round_step((high_ - low_) / most_intervals);
  if (logarithmic_) step = std::max(step, 1.0);
  const int64_t first = std::llround(std::floor((low_ / step) + 1e-9));
  const int64_t last = std::max<int64_t>(first + 1, std::llround(std::ceil((high_ / step) - 1e-9)));
  low_ = static_cast<double>(first) * step;
  high_ = static_cast<double>(last) * step;
  for (int64_t multiple = first; multiple <= last; ++multiple) {
    const double place = static_cast<double>(multiple) * step;
    ticks_.push_back(logarithmic_ ? std::pow(10, place) : place);
  }
}

double PlotScale::position(double value) const { return logarithmic_ ? std::log10(value) : value; }

double PlotScale::pixel(double value) const {
  return std::lerp(first_pixel_, last_pixel_, (position(value) - low_) / (high_ - low_));
}

std::string PlotScale::label(double tick) const {
  const double largest = logarithmic_ ? tick : std::max(std::abs(low_), std::abs(high_));
  if (largest >= 1e6 && tick != 0) return fmt::format("{:.8g}M", tick / 1e6);
  return fmt::format("{:.8g}", tick);
}

}  // namespace crosscheck::lab
