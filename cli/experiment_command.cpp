#include "cli/commands.h"
#include "core/text.h"
#include "lab/experiments/study.h"
#include "lab/scores/score_file.h"
#include "solver/threads.h"

namespace crosscheck::cli {
namespace {

struct ExperimentOptions {
  lab::StudyOptions study;
  std::filesystem::path out;
  std::filesystem::path votes;
  std::filesystem::path scores;
  std::vector<std::string> only;
  uint32_t threads = 0;
};

Result<std::vector<lab::Exhibit>> run_studies(const ExperimentOptions& options) {
  std::vector<lab::Exhibit> exhibits;
  for (const lab::Study& study : lab::all_studies()) {
    if (!options.only.empty() && std::ranges::count(options.only, study.name) == 0) continue;
    progress("Running {}", study.name);
    auto made = study.run(options.study);
    CROSSCHECK_TRY(made);
    std::ranges::move(*made, std::back_inserter(exhibits));
    // What is done is kept, should the rest be interrupted.
    CROSSCHECK_TRY(lab::write_exhibits(options.out, exhibits));
  }
  return exhibits;
}

Result<Report> run_experiment(ExperimentOptions& options) {
  const bool is_chosen = !options.only.empty();
  if (!options.scores.empty()) {
    auto scores = lab::read_scores(options.scores);
    CROSSCHECK_TRY(scores);
    options.study.scores = std::move(scores->matrix);
    if (!is_chosen) options.only = {"scoretree-figure-3", "scoretree-figure-4"};
  }
  if (!options.votes.empty()) {
    auto votes = lab::read_votes(options.votes);
    CROSSCHECK_TRY(votes);
    options.study.votes = std::move(*votes);
    if (!is_chosen) options.only.emplace_back("scoring-rules");
  }
  if (std::error_code fault; !std::filesystem::create_directories(options.out, fault) && fault) {
    return reject(Code::file_error, "cannot make the folder {}: {}", options.out.string(), fault.message());
  }
  Result<std::vector<lab::Exhibit>> exhibits;
  solver::with_threads(options.threads, [&] { exhibits = run_studies(options); });
  CROSSCHECK_TRY(exhibits);

  boost::json::array listed;
  for (const lab::Exhibit& exhibit : *exhibits) {
    listed.push_back({{"name", exhibit.name},
                      {"caption", exhibit.caption},
                      {"table", (options.out / (exhibit.name + ".csv")).string()},
                      {"plot", (options.out / (exhibit.name + ".svg")).string()}});
  }
  return Report{
      .json = {{"out", options.out.string()}, {"seed", options.study.seed}, {"figures", listed}},
      .text = fmt::format("Wrote {}, each as a table and a plot. Open {}", counted(exhibits->size(), "figure"),
                          printable((options.out / "index.html").string()))};
}

}  // namespace

void add_experiment_command(Command program) {
  auto command = program.add({"experiment", "Redraw the two papers' figures, and compare the scoring rules",
                              "crosscheck experiment --out figures\n"
                              "crosscheck experiment --votes votes.csv --out figures"});
  auto& options = command.keep<ExperimentOptions>();
  std::vector<std::string> names;
  for (const lab::Study& study : lab::all_studies()) names.emplace_back(study.name);
  command.option("--out", options.out, "The folder for the tables, the plots and index.html")
      .value_name("DIR")
      .required();
  command.option("--only", options.only, "Run just this study; may be repeated").one_of(names);
  command.option("--votes", options.votes, "Compare the scoring rules on these voters, and skip the paper's figures")
      .value_name("FILE");
  command.option("--scores", options.scores, "Draw ScoreTree's figures from these scores, and skip the rest")
      .value_name("FILE");
  command.number("--repetitions", options.study.repetitions, "SBSVD's passes over the votes; fewer give a quick look",
                 1, 1'000'000);
  command.number("--seed", options.study.seed, "The same seed gives the same figures");
  command.number("--threads", options.threads, "How many threads, if not one for each core");
  command.run([&options] { return run_experiment(options); });
}

}  // namespace crosscheck::cli
