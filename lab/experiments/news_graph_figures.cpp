#include <map>

#include "lab/experiments/paper_trial.h"
#include "lab/plot.h"

namespace crosscheck::lab {
namespace {

// One plot, of the error ratio against the adversaries' stake.
struct RatioPanel {
  std::string title;
  PaperRequest request;
};

Result<std::vector<Exhibit>> plot_error_ratios(const StudyOptions& options, Exhibit exhibit, std::string_view title,
                                               std::span<const RatioPanel> settings) {
  std::vector<PaperTrial> trials;
  std::vector<size_t> panel_of_trial;
  for (size_t panel = 0; panel < settings.size(); ++panel) {
    PaperRequest request = settings[panel].request;
    // The paper takes honest voters to hold at least half the stake.
    for (uint32_t stake = 1; stake <= 5 && stake * request.adversaries <= 5 * (1 - request.adversaries); ++stake) {
      request.adversary_stake = Amount::tokens(stake);
      trials.push_back({.request = request});
      panel_of_trial.push_back(panel);
    }
  }
  const PaperGraph graph = generate_paper_graph(options.seed);
  CROSSCHECK_TRY(run_trials(trials.size(), [&](size_t i) { return run_paper_trial(graph, options, trials[i]); }));

  exhibit.columns = {"noise",
                     "adversaries",
                     "adversary_stake",
                     "k",
                     "beta",
                     "rsbe",
                     "honest_rmse",
                     "adversary_rmse",
                     "error_ratio",
                     "error_ratio_of_zero_model",
                     "honest_zero_share"};
  std::vector<Series> lines(settings.size());
  double highest = 0;
  for (size_t i = 0; i < trials.size(); ++i) {
    const PaperTrial& trial = trials[i];
    exhibit.rows.push_back({trial.request.noise, trial.request.adversaries, trial.stake(),
                            static_cast<double>(trial.best.rank), trial.best.beta, trial.best.rsbe, trial.honest.rmse(),
                            trial.adversaries.rmse(), trial.error_ratio(),
                            trial.adversaries.rmse_of_zeros() / trial.honest.rmse_of_zeros(),
                            1 - (trial.honest.squared_votes / trial.honest.votes)});
    lines[panel_of_trial[i]].points.push_back(
        {trial.stake(), trial.error_ratio(), fmt::format("k {}, β {}", trial.best.rank, trial.best.beta)});
    highest = std::max(highest, trial.error_ratio());
  }
  std::vector<std::string> plots;
  plots.reserve(settings.size());
  for (size_t panel = 0; panel < settings.size(); ++panel) {
    plots.push_back(line_plot({.title = settings[panel].title,
                               .x = {.label = "Adversaries' stake, in tokens", .to = 5.5, .ticks = {1, 2, 3, 4, 5}},
                               .y = {.label = "Error ratio", .from = 0, .to = highest}},
                              std::span(&lines[panel], 1)));
  }
  exhibit.plot = panels(title, plots, std::min<size_t>(plots.size(), 2));
  return std::vector{std::move(exhibit)};
}

}  // namespace

Result<std::vector<Exhibit>> study_degrees(const StudyOptions& options) {
  const PaperGraph graph = generate_paper_graph(options.seed);
  std::vector<uint32_t> degrees(graph.typed_items);
  for (const PaperGraph::Relation& relation : graph.relations) {
    degrees[relation.first_item] += relation.edges;
    degrees[relation.second_item] += relation.edges;
  }
  std::map<double, double> items_by_degree;
  for (const uint32_t degree : degrees) {
    if (degree > 0) ++items_by_degree[degree];
  }
  Exhibit exhibit{.name = "figure-5",
                  .caption = fmt::format("Of {} items, the largest component has {}, with {} edges in {} relations.",
                                         graph.typed_items, graph.items, graph.edges, graph.relations.size()),
                  .columns = {"degree", "items"}};
  Series series;
  for (const auto& [degree, items] : items_by_degree) {
    exhibit.rows.push_back({degree, items});
    series.points.push_back({degree, items});
  }
  exhibit.plot = scatter_plot({.title = "Figure 5: the graph's degree distribution",
                               .x = {.label = "Degree (logarithmic)", .logarithmic = true},
                               .y = {.label = "Items (logarithmic)", .logarithmic = true}},
                              std::span(&series, 1));
  return std::vector{std::move(exhibit)};
}

Result<std::vector<Exhibit>> study_sbsvd_grid(const StudyOptions& options) {
  PaperTrial trial{.request = {.noise = 0.1, .adversaries = 0.1, .adversary_stake = Amount::tokens(3)}};
  CROSSCHECK_TRY(run_paper_trial(generate_paper_graph(options.seed), options, trial));
  Exhibit exhibit{.name = "figure-6",
                  .caption = fmt::format("With noise 0.1 and 10% adversaries who stake 3, the least RSBE is {:.0f}, at "
                                         "k = {} and beta = {}.",
                                         trial.best.rsbe, trial.best.rank, trial.best.beta),
                  .columns = {"k", "beta", "rsbe"}};
  Frame frame{.title = "The whole grid", .x = {.label = "Rank k"}, .y = {.label = "RSBE"}};
  std::vector<Series> lines;
  const size_t betas = solver::SbsvdGrid().betas.size();
  for (size_t i = 0; i < trial.grid.size(); ++i) {
    const auto [rank, beta, rsbe] = trial.grid[i];
    const auto k = static_cast<double>(rank);
    exhibit.rows.push_back({k, beta, rsbe});
    if (i < betas) lines.push_back({.label = fmt::format("β {}", beta)});
    if (i % betas == 0) frame.x.ticks.push_back(k);
    lines[i % betas].points.push_back({k, rsbe});
  }
  const std::string whole = line_plot(frame, lines);
  // The lowest ranks fit so badly that they flatten the differences between the rest.
  constexpr ptrdiff_t poor_ranks = 2;
  frame.title = "The higher ranks";
  frame.x.ticks.erase(frame.x.ticks.begin(), frame.x.ticks.begin() + poor_ranks);
  for (Series& line : lines) line.points.erase(line.points.begin(), line.points.begin() + poor_ranks);
  exhibit.plot = panels("Figure 6: SBSVD's RSBE by k and β", std::array{whole, line_plot(frame, lines)}, 2);
  return std::vector{std::move(exhibit)};
}

Result<std::vector<Exhibit>> study_adversary_stakes(const StudyOptions& options) {
  std::vector<RatioPanel> settings;
  for (const int percent : {10, 30, 50, 70}) {
    settings.push_back({fmt::format("{}% adversaries", percent), {.adversaries = percent / 100.0}});
  }
  return plot_error_ratios(
      options,
      {.name = "figure-7", .caption = "The adversaries' error over the honest voters', at the best k and beta."},
      "Figure 7: the error ratio without noise", settings);
}

Result<std::vector<Exhibit>> study_noise(const StudyOptions& options) {
  std::vector<RatioPanel> settings;
  for (const double noise : {0.1, 0.2, 0.3, 0.4}) {
    settings.push_back({fmt::format("Noise variance {}", noise), {.noise = noise}});
  }
  return plot_error_ratios(options, {.name = "figure-8", .caption = "The error ratio with noise, and 10% adversaries."},
                           "Figure 8: the error ratio with noise", settings);
}

Result<std::vector<Exhibit>> study_balanced_votes(const StudyOptions& options) {
  return plot_error_ratios(options,
                           {.name = "balanced-votes",
                            .caption = "Figure 7 again, with honest votes as often -1 or 1 as 0. They are still "
                                       "noiseless, so this is how well the ratio tells consistent from random."},
                           "The error ratio with balanced honest votes",
                           std::array{RatioPanel{"No noise, 10% adversaries", {.balanced = true}}});
}

}  // namespace crosscheck::lab
