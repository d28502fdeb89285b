#include "cli/commands.h"
#include "lab/cell_text.h"
#include "lab/scores/score_file.h"
#include "lab/scores/simulation.h"

namespace crosscheck::cli {
namespace {

struct FindScoresOptions {
  std::filesystem::path file;
  std::string method = "default";
  std::string gamma = "0.5";
};

Result<Report> find_file_scores(const FindScoresOptions& options) {
  using credibility::Method;
  const double gamma = lab::parse_number(options.gamma).value_or(0);
  if (!(gamma > 0 && gamma <= 100)) {
    return reject(Code::out_of_range, "--gamma is {}, and must be above 0 and at most 100",
                  lab::quote_cell(options.gamma));
  }
  const std::map<std::string, Method> methods{
      {"default", Method::mended}, {"paper", Method::paper}, {"average", Method::average}};
  const auto scores = lab::read_scores(options.file);
  CROSSCHECK_TRY(scores);
  const credibility::Credibilities found =
      credibility::find_scores(scores->matrix, {methods.at(options.method), gamma});
  if (!std::ranges::all_of(found.results, [](double result) { return std::isfinite(result); })) {
    return reject(Code::out_of_range, "the paper's method runs away on these scores; use --method default");
  }

  boost::json::array items;
  std::vector<std::vector<std::string>> rows{{"Item", "Credibility", "Counted scores"}};
  for (size_t item = 0; item < scores->items.size(); ++item) {
    const std::string& id = scores->items[item];
    items.push_back({{"item", id}, {"score", found.results[item]}, {"scorers", found.counted[item]}});
    const std::string shown = found.counted[item] == 0 ? "unscored" : fmt::format("{:.3f}", found.results[item]);
    rows.push_back({id, shown, std::to_string(found.counted[item])});
  }
  return Report{{{"method", options.method}, {"iterations", found.iterations}, {"items", std::move(items)}},
                table(rows)};
}

struct SimulateScoresOptions {
  std::filesystem::path file;
  std::string scheme = "tree";
  std::string loss = "0";
  std::string online = "1";
  std::string liars = "0";
  lab::SimulationRequest request;
};

Verdict read_share(std::string_view option, std::string_view text, double& share) {
  const auto read = lab::parse_score(text);
  if (!read) {
    return reject(Code::out_of_range, "{} is {}; give a share from 0 to 1, such as 0.25", option,
                  lab::quote_cell(text));
  }
  share = *read;
  return {};
}

Result<Report> simulate_file_scores(const SimulateScoresOptions& options) {
  const std::map<std::string, lab::Scheme> schemes{
      {"tree", lab::Scheme::tree}, {"gossip", lab::Scheme::gossip}, {"vuze", lab::Scheme::vuze}};
  lab::SimulationRequest request = options.request;
  request.scheme = schemes.at(options.scheme);
  CROSSCHECK_TRY(read_share("--loss", options.loss, request.loss));
  CROSSCHECK_TRY(read_share("--online", options.online, request.online));
  CROSSCHECK_TRY(read_share("--liars", options.liars, request.liars));
  const auto scores = lab::read_scores(options.file);
  CROSSCHECK_TRY(scores);
  progress("Simulating {}", counted(request.peers, "peer"));
  const auto run = lab::simulate_scores(scores->matrix, request);
  CROSSCHECK_TRY(run);

  std::vector<std::vector<std::string>> rows{
      {"Distance to central ScoreFinder", fmt::format("{:.5f} (root mean square)", run->rmse_to_central)},
      {"Rounds", std::to_string(run->rounds)},
      {"Messages at a peer", fmt::format("{:.1f} on average, {} at most", run->messages_mean(), run->messages_max())}};
  if (request.liars > 0) {
    rows.push_back(
        {"Excluded", fmt::format("{} and {}, in {}", counted(run->excluded_liars, "liar"),
                                 counted(run->excluded_honest, "honest peer"), counted(run->epochs, "epoch"))});
  }
  return Report{{{"scheme", options.scheme},
                 {"peers", request.peers},
                 {"rmse_to_central", run->rmse_to_central},
                 {"rounds", run->rounds},
                 {"messages_mean", run->messages_mean()},
                 {"messages_max", run->messages_max()},
                 {"epochs", run->epochs},
                 {"excluded_liars", run->excluded_liars},
                 {"excluded_honest", run->excluded_honest}},
                table(rows)};
}

}  // namespace

void add_credibility_commands(Command program) {
  const std::string file_help = "A table with the columns annotator, item and score (0 to 1)";
  auto group = program.add(
      {"credibility", "Work out credibility from a file of scores", "crosscheck credibility score scores.csv"});

  auto score = group.add({"score", "Run ScoreFinder on one machine", "crosscheck credibility score scores.csv"});
  auto& finding = score.keep<FindScoresOptions>();
  score.option("file", finding.file, file_help).required();
  score.option("--method", finding.method, "Ours, the paper's as printed, or the plain average")
      .one_of({"default", "paper", "average"});
  score.option("--gamma", finding.gamma, "The lower it is, the more weight a small error costs").value_name("G");
  score.run([&finding] { return find_file_scores(finding); });

  auto simulate = group.add({"simulate", "Have simulated peers work it out, and compare",
                             "crosscheck credibility simulate scores.csv --scheme tree --peers 2000 --loss 0.4"});
  auto& simulating = simulate.keep<SimulateScoresOptions>();
  simulate.option("file", simulating.file, file_help).required();
  simulate.option("--scheme", simulating.scheme, "ScoreTree, gossip averaging, or one peer for each item")
      .one_of({"tree", "gossip", "vuze"});
  simulate.number("--peers", simulating.request.peers, "How many peers", 1, lab::max_simulated_peers);
  simulate.option("--loss", simulating.loss, "The share of messages that are lost").value_name("P");
  simulate.option("--online", simulating.online, "The share of peers that are online").value_name("P");
  simulate.number("--replicas", simulating.request.replicas, "Copies of each score list, besides its owner's", 0, 64);
  simulate.option("--liars", simulating.liars, "The share of peers that forge or drop sums").value_name("P");
  simulate.number("--seed", simulating.request.seed, "The same seed gives the same run");
  simulate.run([&simulating] { return simulate_file_scores(simulating); });
}

}  // namespace crosscheck::cli
