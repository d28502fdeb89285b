#include "lab/plot.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "lab/plot_scale.h"

namespace crosscheck::lab {
namespace {

using ::testing::AnyOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Plot, KeepsTextAsText) {
  const std::string hostile = "</text><script>\"'&\x01\xff";
  const Frame frame{.title = hostile, .x = {.label = hostile}, .y = {.label = hostile}};
  const std::vector<Series> series{{.label = hostile, .points = {{1, 2, hostile}}}};
  const std::string svg =
      panels(hostile, std::array{line_plot(frame, series), scatter_plot(frame, series), histogram(frame, {})}, 2);
  EXPECT_THAT(svg, Not(AnyOf(HasSubstr("<script"), HasSubstr("\x01"), HasSubstr("\xff"))));
  EXPECT_THAT(svg, HasSubstr("&#60;script&#62;&#34;&#39;&#38;"));
}

TEST(Plot, DrawsOnlyRealCoordinatesWhateverTheValues) {
  for (const std::vector<double>& values : std::vector<std::vector<double>>{
           {}, {0}, {3, 3}, {NAN, INFINITY, 1}, {-1e308, 1e308}, {1e-320, 0}, {1e15, 1e15 + 1}, {-5, 0, 1e-9, 1e9}}) {
    Series series;
    for (const double value : values) series.points.push_back({value, value});
    for (const bool logarithmic : {false, true}) {
      const Frame frame{.y = {.logarithmic = logarithmic}};
      EXPECT_THAT(line_plot(frame, {&series, 1}) + histogram(frame, values),
                  Not(AnyOf(HasSubstr("nan"), HasSubstr("inf"))));
    }
  }
}

TEST(Plot, MarksAxesAtRoundNumbers) {
  const PlotScale linear({}, {0.03, 0.97}, 0, 100);
  EXPECT_EQ(linear.ticks().size(), 6U);
  EXPECT_EQ(linear.label(linear.ticks()[3]), "0.6");
  EXPECT_DOUBLE_EQ(linear.pixel(0.25), 25);
  const PlotScale logarithmic({.logarithmic = true}, {2, 0, 900}, 300, 0);
  EXPECT_THAT(logarithmic.ticks(), ElementsAre(1, 10, 100, 1000));
  EXPECT_DOUBLE_EQ(logarithmic.pixel(100), 100);
}

TEST(Plot, SamplesAHugeScatterAndSaysSo) {
  const Series series{.points = std::vector<Point>(200'000)};
  const std::string svg = scatter_plot({}, {&series, 1});
  EXPECT_LT(svg.size(), 300'000U);
  EXPECT_THAT(svg, HasSubstr("1 point in 50"));
}

}  // namespace
}  // namespace crosscheck::lab
