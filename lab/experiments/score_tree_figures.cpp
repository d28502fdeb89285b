#include "lab/experiments/study.h"
#include "lab/plot.h"
#include "lab/scores/samples.h"
#include "lab/scores/simulation.h"

namespace crosscheck::lab {
namespace {

constexpr size_t usual_sample = 400;

credibility::ScoreMatrix scores_to_study(const StudyOptions& options, Random& random) {
  return options.scores ? *options.scores : make_up_scores(600, 600, random);
}

/// One panel of figure 3: squared errors against one thing that varies.
class AccuracyPanel {
 public:
  AccuracyPanel(Exhibit& exhibit, std::string name, std::string varied)
      : exhibit_(&exhibit), name_(std::move(name)), varied_(std::move(varied)) {}

  void add_central(double x, const ScoreSample& sample) {
    using credibility::Method;
    add(x, "average", sample, credibility::find_scores(sample.matrix, {Method::average}).results);
    add(x, "ScoreFinder as printed", sample, credibility::find_scores(sample.matrix, {Method::paper}).results);
    add(x, "ScoreFinder", sample, credibility::find_scores(sample.matrix, {}).results);
  }

  /// A peer for each annotator.
  Verdict add_simulated(double x, const std::string& scheme, const ScoreSample& sample, SimulationRequest request) {
    request.peers = sample.matrix.rows.size();
    const auto run = simulate_scores(sample.matrix, request);
    CROSSCHECK_TRY(run);
    add(x, scheme, sample, run->results);
    return {};
  }

  std::string plot() const {
    return line_plot({.title = name_, .x = {.label = varied_}, .y = {"Mean squared error", true}}, lines_);
  }

 private:
  void add(double x, const std::string& scheme, const ScoreSample& sample, std::span<const double> results) {
    SquaredErrors errors;
    errors.add(sample, results);
    const double items = std::max(errors.items, 1.0);
    exhibit_->rows.push_back({name_, x, scheme, errors.against_all / items, errors.against_rest / items});
    auto line = std::ranges::find(lines_, scheme, &Series::label);
    if (line == lines_.end()) line = lines_.insert(line, {scheme});
    line->points.push_back({x, errors.against_all / items});
  }

  Exhibit* exhibit_;
  std::string name_;
  std::string varied_;
  std::vector<Series> lines_;
};

Verdict add_both_networks(AccuracyPanel& panel, double x, const ScoreSample& sample, SimulationRequest request) {
  panel.add_central(x, sample);
  CROSSCHECK_TRY(panel.add_simulated(x, "ScoreTree", sample, request));
  request.scheme = Scheme::gossip;
  return panel.add_simulated(x, "gossip", sample, request);
}

}  // namespace

Result<std::vector<Exhibit>> study_score_accuracy(const StudyOptions& options) {
  Random random(options.seed);
  const credibility::ScoreMatrix all = scores_to_study(options, random);
  Exhibit exhibit{"scoretree-figure-3",
                  "ScoreTree's figure 3. Error against the mean of all annotators, as in the paper. That mean contains "
                  "the sample, so the plain average wins once the sample is most of the annotators; the table also has "
                  "the error against those left out. ScoreTree's line lies on ScoreFinder's wherever it loses nothing.",
                  {"panel", "x", "scheme", "mse_against_all", "mse_against_rest"}};
  const SimulationRequest plain{.seed = options.seed};

  AccuracyPanel annotators(exhibit, "(a) 400 items", "Annotators");
  AccuracyPanel items(exhibit, "(b) 400 annotators", "Items");
  for (const size_t count : {50, 100, 200, 400}) {
    const ScoreSample some_annotators = draw_sample(all, count, usual_sample, random);
    CROSSCHECK_TRY(add_both_networks(annotators, some_annotators.matrix.rows.size(), some_annotators, plain));
    const ScoreSample some_items = draw_sample(all, usual_sample, count, random);
    CROSSCHECK_TRY(add_both_networks(items, some_items.matrix.items, some_items, plain));
  }

  const ScoreSample sample = draw_sample(all, 100, usual_sample, random);
  AccuracyPanel loss(exhibit, "(c) 100 annotators and 400 items", "Messages lost, %");
  AccuracyPanel online(exhibit, "(d) 100 annotators and 400 items", "Peers online, %");
  for (const double percent : {0, 10, 25, 40, 50}) {
    CROSSCHECK_TRY(add_both_networks(loss, percent, sample, {.loss = percent / 100, .seed = options.seed}));
    SimulationRequest away{.online = 1 - (percent / 100), .seed = options.seed};
    online.add_central(100 - percent, sample);
    CROSSCHECK_TRY(online.add_simulated(100 - percent, "ScoreTree", sample, away));
    away.replicas = 0;
    CROSSCHECK_TRY(online.add_simulated(100 - percent, "ScoreTree without replicas", sample, away));
  }
  exhibit.plot =
      panels("Accuracy of the schemes", std::array{annotators.plot(), items.plot(), loss.plot(), online.plot()}, 2);
  return std::vector{std::move(exhibit)};
}

Result<std::vector<Exhibit>> study_score_messages(const StudyOptions& options) {
  Random random(options.seed);
  const credibility::ScoreMatrix sample =
      draw_sample(scores_to_study(options, random), 100, usual_sample, random).matrix;
  Exhibit exhibit{"scoretree-figure-4",
                  "ScoreTree's figure 4. Messages sent and received by a peer: in a whole epoch for ScoreTree, and for "
                  "Vuze in the one exchange that gives a plain average.",
                  {"scores", "peers", "scheme", "messages_mean", "messages_max"}};
  std::vector<std::string> plots;
  for (const bool is_popular : {false, true}) {
    const std::string title = is_popular ? "An item that every peer scores" : "100 annotators and 400 items";
    std::vector<Series> lines;
    for (const auto& [scheme, name] :
         {std::pair<Scheme, std::string>{Scheme::tree, "ScoreTree"}, {Scheme::vuze, "Vuze"}}) {
      Series mean{name + ", mean"};
      Series most{name + ", busiest"};
      for (const uint32_t peers : {125, 250, 500, 1000, 2000}) {
        const auto run = simulate_scores(is_popular ? make_up_popular_item(peers, random) : sample,
                                         {.scheme = scheme, .peers = peers, .seed = options.seed});
        CROSSCHECK_TRY(run);
        const double x = peers;
        mean.points.push_back({x, run->messages_mean()});
        most.points.push_back({x, static_cast<double>(run->messages_max())});
        exhibit.rows.push_back({title, x, name, mean.points.back().y, most.points.back().y});
      }
      lines.insert(lines.end(), {mean, most});
    }
    plots.push_back(line_plot({.title = title, .x = {.label = "Peers"}, .y = {"Messages", true}}, lines));
  }
  exhibit.plot = panels("Messages at a peer", plots, 2);
  return std::vector{std::move(exhibit)};
}

}  // namespace crosscheck::lab
