#include "lab/scores/samples.h"

#include <numeric>

namespace crosscheck::lab {
namespace {

constexpr uint32_t well_known_scores = 50;

std::vector<uint32_t> shuffled_numbers(size_t count, Random& random) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random);
  return numbers;
}

}  // namespace

ScoreSample draw_sample(const credibility::ScoreMatrix& all, size_t annotators, size_t items, Random& random) {
  const credibility::Rule plain{credibility::Method::average};
  const credibility::Credibilities of_all = credibility::find_scores(all, plain);
  std::vector<uint32_t> chosen = shuffled_numbers(all.items, random);
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](uint32_t item) { return std::min(of_all.counted[item], well_known_scores); });
  chosen.resize(std::min(items, chosen.size()));
  std::ranges::sort(chosen);

  ScoreSample sample{{static_cast<uint32_t>(chosen.size())}};
  credibility::ScoreMatrix rest{all.items};
  for (const uint32_t annotator : shuffled_numbers(all.rows.size(), random)) {
    if (sample.matrix.rows.size() == annotators) {
      rest.rows.push_back(all.rows[annotator]);
      continue;
    }
    auto& row = sample.matrix.rows.emplace_back();
    for (const auto& [item, value] : all.rows[annotator]) {
      const auto place = std::ranges::lower_bound(chosen, item);
      if (place != chosen.end() && *place == item)
        row.push_back({static_cast<uint32_t>(place - chosen.begin()), value});
    }
  }
  const credibility::Credibilities of_rest = credibility::find_scores(rest, plain);
  for (const uint32_t item : chosen) {
    sample.mean_of_all.push_back(of_all.results[item]);
    sample.mean_of_rest.push_back(of_rest.counted[item] > 0 ? std::optional(of_rest.results[item]) : std::nullopt);
  }
  return sample;
}

void SquaredErrors::add(const ScoreSample& sample, std::span<const double> results) {
  std::vector<bool> is_scored(sample.matrix.items);
  for (const auto& row : sample.matrix.rows) {
    for (const credibility::Score& score : row) is_scored[score.item] = true;
  }
  for (size_t item = 0; item < results.size(); ++item) {
    if (!is_scored[item]) continue;
    ++items;
    against_all += std::pow(results[item] - sample.mean_of_all[item], 2);
    against_rest += std::pow(results[item] - sample.mean_of_rest[item].value_or(results[item]), 2);
  }
}

SquaredErrors SquaredErrors::removed_from(const SquaredErrors& baseline) const {
  const auto removed = [](double error, double of) { return of > 0 ? 1 - (error / of) : 0; };
  return {removed(against_all, baseline.against_all), removed(against_rest, baseline.against_rest)};
}

credibility::ScoreMatrix make_up_scores(size_t annotators, uint32_t items, Random& random) {
  const auto around_zero = [&] { return draw_share(random) + draw_share(random) - 1; };
  std::vector<double> qualities(items);
  for (double& quality : qualities) quality = 0.6 + 0.25 * around_zero();
  credibility::ScoreMatrix matrix{items};
  while (matrix.rows.size() < annotators) {
    const double bias = 0.25 * around_zero();
    const double noise = 0.1 + 0.5 * draw_share(random);
    auto& row = matrix.rows.emplace_back();
    for (uint32_t item = 0; item < items; ++item) {
      if (draw_share(random) > 0.5 / std::sqrt(item + 1)) continue;
      row.push_back({item, std::clamp(qualities[item] + bias + (noise * around_zero()), 0.0, 1.0)});
    }
  }
  return matrix;
}

credibility::ScoreMatrix make_up_popular_item(uint32_t annotators, Random& random) {
  credibility::ScoreMatrix matrix{1 + annotators};
  for (uint32_t own = 1; own <= annotators; ++own) {
    matrix.rows.push_back({{0, 0.4 + 0.5 * draw_share(random)}, {own, draw_share(random)}});
  }
  return matrix;
}

}  // namespace crosscheck::lab
