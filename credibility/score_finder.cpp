#include "credibility/score_finder.h"

#include <cmath>

namespace crosscheck::credibility {
namespace {

constexpr uint32_t most_iterations = 200;
/// Root mean square, over the items.
constexpr double settled_change = 1e-6;

using Rows = std::vector<std::span<const Score>>;

/// Gives the change in the results.
double weigh_items(const Rows& rows, std::span<const Standing> standings, const NetworkMeans& means, const Rule& rule,
                   Credibilities& found) {
  std::vector<Terms> sums(found.results.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [item, value] : rows[row]) add_to(sums[item], item_terms(value, standings[row], 1, means, rule));
  }
  double squares = 0;
  for (size_t item = 0; item < sums.size(); ++item) {
    if (found.counted[item] == 0) continue;
    const double result = item_result(sums[item], found.counted[item], rule);
    squares += (result - found.results[item]) * (result - found.results[item]);
    found.results[item] = result;
  }
  return std::sqrt(squares / static_cast<double>(sums.size()));
}

}  // namespace

Standing judge_row(std::span<const Score> row, std::span<const double> results, const Rule& rule) {
  std::vector<Rated> rated;
  rated.reserve(row.size());
  for (const auto& [item, value] : row) rated.push_back({value, results[item]});
  return judge_annotator(rated, rule);
}

double total_of(std::span<const Score> row) {
  double total = 0;
  for (const Score& score : row) total += score.value;
  return total;
}

Credibilities find_scores(const ScoreMatrix& matrix, const Rule& rule) {
  Credibilities found{.counted = std::vector<uint32_t>(matrix.items)};
  Rows rows;
  double total = 0;
  size_t scores = 0;
  for (const std::vector<Score>& row : matrix.rows) {
    if (!is_counted(row.size(), rule)) continue;
    rows.emplace_back(row);
    total += total_of(row);
    scores += row.size();
    for (const Score& score : row) ++found.counted[score.item];
  }
  found.results.assign(matrix.items, scores == 0 ? 0.5 : total / static_cast<double>(scores));
  if (scores == 0) return found;

  std::vector<Standing> standings(rows.size());
  weigh_items(rows, standings, {}, rule, found);
  while (rule.method != Method::average && found.iterations < most_iterations) {
    ++found.iterations;
    Terms network{};
    for (size_t row = 0; row < rows.size(); ++row) {
      standings[row] = judge_row(rows[row], found.results, rule);
      add_to(network, network_terms(standings[row], 1, rows[row].size(), total_of(rows[row])));
    }
    if (weigh_items(rows, standings, network_means(network, rule), rule, found) < settled_change) break;
  }
  return found;
}

}  // namespace crosscheck::credibility
