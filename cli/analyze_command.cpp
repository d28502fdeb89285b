#include "cli/commands.h"
#include "core/text.h"
#include "lab/analysis.h"
#include "lab/cell_text.h"
#include "solver/als.h"
#include "solver/lower_bound.h"
#include "solver/marks.h"
#include "solver/sbsvd.h"
#include "solver/threads.h"
#include "workers/workings.h"

namespace crosscheck::cli {
namespace {

struct AnalyzeOptions {
  std::filesystem::path file;
  std::string scoring = "held-out";
  std::string algorithm = "als";
  std::optional<uint32_t> rank;
  std::string tolerance = "0.001";
  solver::Options search;
  std::filesystem::path out;
};

// Adds each stage's time to the JSON, as NAME_seconds.
class StageClock {
 public:
  void finish(std::string_view stage) {
    const auto began = std::exchange(last_, std::chrono::steady_clock::now());
    seconds_[fmt::format("{}_seconds", stage)] = std::chrono::duration<double>(last_ - began).count();
  }
  const boost::json::object& seconds() const { return seconds_; }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  boost::json::object seconds_;
};

// The tables that are written under the paper's rule put every vote in fold 0.
void warn_of_a_lone_fold(const scoring::Matrix& matrix) {
  if (matrix.rule == v1::SCORING_PAPER || matrix.folds.empty()) return;
  if (std::ranges::count(matrix.folds, matrix.folds.front()) != std::ssize(matrix.folds)) return;
  progress("Every vote is in one fold, so nobody can earn a grade; remove the fold column, or give --scoring paper");
}

Result<scoring::Factors> solve_analysis(const AnalyzeOptions& options, lab::Analysis& analysis) {
  solver::Options search = options.search;
  search.tolerance = lab::parse_number(options.tolerance).value_or(0);
  if (!(search.tolerance > 0 && search.tolerance < 1)) {
    return reject(Code::out_of_range, "{} is not a tolerance; give a share between 0 and 1, such as 0.0001",
                  lab::quote_cell(options.tolerance));
  }
  search.rank = options.rank.value_or(search.rank);
  solver::SbsvdGrid grid;
  if (options.rank) grid.ranks = {*options.rank};
  const std::shared_ptr<solver::Algorithm> algorithm =
      options.algorithm == "sbsvd" ? std::make_shared<solver::Sbsvd>(grid) : solver::default_algorithm();
  auto solution = algorithm->solve(analysis.dealt.matrix, search);
  CROSSCHECK_TRY(solution);
  analysis.history = std::move(solution->history);
  return solver::to_fixed_point(analysis.dealt.matrix, *solution);
}

// Builds the trees that a solver would bid and a validator would check, and reads the RSBE and the marks from them.
Result<std::vector<scoring::Marks>> score_analysis(scoring::Factors factors, lab::Analysis& analysis) {
  const scoring::Matrix& matrix = analysis.dealt.matrix;
  std::vector<scoring::Marks> marks;
  if (matrix.rows() == 0) {
    analysis.factors = std::make_shared<const scoring::Factors>(std::move(factors));
    return marks;
  }
  const std::shared_ptr<const scoring::Matrix> borrowed(std::shared_ptr<void>(), &matrix);
  const auto workings = workers::Workings::of(borrowed, std::move(factors));
  CROSSCHECK_TRY(workings);
  const auto rsbe = workings->rsbe();
  if (!rsbe) return reject(Code::out_of_range, "the solution's error is too large to count; try --algorithm als");
  analysis.rsbe = scoring::rsbe_as_number(*rsbe);
  analysis.factors = workings->factors;
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const LeafRange leaf{row, row + 1};
    marks.push_back(solver::mark_row(matrix, row, workings->errors.nodes(std::nullopt, {&leaf, 1}).front()->sums));
  }
  return marks;
}

Report summarise_analysis(const AnalyzeOptions& options, const lab::Analysis& analysis, const StageClock& clock) {
  const scoring::Matrix& matrix = analysis.dealt.matrix;
  boost::json::object verdicts;
  std::vector<std::string> verdict_texts;
  for (const solver::RelationVerdict verdict : lab::all_verdicts) {
    verdicts[name_of(verdict)] = analysis.count_of(verdict);
    verdict_texts.push_back(fmt::format("{} {}", fmt::group_digits(analysis.count_of(verdict)), name_of(verdict)));
  }
  boost::json::array viewpoints;
  std::vector<std::string> viewpoint_texts;
  for (const solver::Viewpoint& viewpoint : analysis.assessment.viewpoints) {
    viewpoints.emplace_back(viewpoint.voters);
    viewpoint_texts.push_back(counted(viewpoint.voters, "voter"));
  }
  Report report{.json = {{"votes", analysis.table.votes.size()},
                         {"voters", analysis.table.voters.size()},
                         {"relations", analysis.table.relations.size()},
                         {"matrix_votes", matrix.cells.size()},
                         {"matrix_voters", matrix.rows()},
                         {"lambda", solver::lambda_of(matrix)},
                         {"rank", analysis.factors->rank},
                         {"rsbe", analysis.rsbe},
                         {"rsbe_lower_bound", analysis.rsbe_lower_bound},
                         {"mean_grade", analysis.mean_grade()},
                         {"viewpoints", viewpoints},
                         {"verdicts", verdicts}}};
  report.json.insert(clock.seconds().begin(), clock.seconds().end());

  std::vector<std::vector<std::string>> rows{
      {"Read", fmt::format("{} by {} on {}", counted(analysis.table.votes.size(), "vote"),
                           counted(analysis.table.voters.size(), "voter"),
                           counted(analysis.table.relations.size(), "relation"))}};
  if (matrix.rows() == 0) {
    rows.push_back({"Graded", "nobody, as it takes a stake and ten votes"});
  } else {
    rows.push_back(
        {"Graded", fmt::format("{}, at a mean of {:.2f}", counted(matrix.rows(), "voter"), analysis.mean_grade())});
    rows.push_back(
        {"RSBE", fmt::format("{:.2f} at rank {} and lambda {:.2f}; no solution is below {:.2f}", analysis.rsbe,
                             analysis.factors->rank, solver::lambda_of(matrix), analysis.rsbe_lower_bound)});
  }
  if (!viewpoints.empty()) rows.push_back({"Viewpoints", fmt::to_string(fmt::join(viewpoint_texts, "; "))});
  rows.push_back({"Verdicts", fmt::to_string(fmt::join(verdict_texts, ", "))});
  rows.push_back({"Report", options.out.empty() ? "add --out DIR for a report and tables"
                                                : (options.out / "report.html").string()});
  report.text = table(rows);
  return report;
}

Result<Report> analyze_file(const AnalyzeOptions& options) {
  StageClock clock;
  std::error_code unreadable;
  lab::Analysis analysis{
      .source = std::filesystem::is_directory(options.file, unreadable) ? options.file / "votes.csv" : options.file,
      .algorithm = options.algorithm};
  auto votes = lab::read_votes(analysis.source);
  CROSSCHECK_TRY(votes);
  if (!options.out.empty()) CROSSCHECK_TRY(lab::prepare_analysis_folder(options.out, analysis.source));
  analysis.table = *std::move(votes);
  const solver::Poll poll = analysis.table.poll();
  analysis.dealt = solver::to_matrix(poll, options.scoring == "paper" ? v1::SCORING_PAPER : v1::SCORING_HELD_OUT,
                                     solver::fold_seed_of(options.search.seed));
  clock.finish("read");
  warn_of_a_lone_fold(analysis.dealt.matrix);

  constexpr size_t slow_votes = 1'000'000;
  if (poll.votes.size() >= slow_votes || options.algorithm == "sbsvd") {
    progress("Solving {}", counted(analysis.dealt.matrix.cells.size(), "vote"));
  }
  auto factors = solve_analysis(options, analysis);
  CROSSCHECK_TRY(factors);
  clock.finish("solve");
  const auto marks = score_analysis(*std::move(factors), analysis);
  CROSSCHECK_TRY(marks);
  clock.finish("tree");
  analysis.rsbe_lower_bound = solver::rsbe_lower_bound(analysis.dealt.matrix, *analysis.factors, options.search);
  clock.finish("bound");
  analysis.assessment = solver::assess(poll, analysis.dealt, *analysis.factors, *marks);
  clock.finish("verdict");
  if (!options.out.empty()) CROSSCHECK_TRY(lab::write_analysis(options.out, analysis));
  clock.finish("write");
  return summarise_analysis(options, analysis, clock);
}

}  // namespace

void add_analyze_command(Command program) {
  auto command = program.add({"analyze", "Find the grades, viewpoints and verdicts of a vote file",
                              "crosscheck analyze votes.csv --out analysis"});
  auto& options = command.keep<AnalyzeOptions>();
  command.option("file", options.file, "A table of voter, relation and vote; a Polis votes.csv; or an export's folder")
      .value_name("FILE")
      .required();
  command.option("--scoring", options.scoring, "The scoring rule").one_of({"held-out", "paper"});
  command.option("--algorithm", options.algorithm, "The solver").one_of({"als", "sbsvd"});
  command.number("--rank", options.rank,
                 "Factors for each fold. Without it, als takes 16 and sbsvd searches the paper's grid", 1,
                 scoring::max_rank);
  command
      .option("--tolerance", options.tolerance,
              "als stops when the RSBE has less than this share of itself left to fall")
      .value_name("SHARE");
  command.number("--threads", options.search.threads, "The most threads to use; 0 uses every core");
  command.number("--seed", options.search.seed, "Deals the folds that the file does not give, and starts the search");
  command.option("--out", options.out, "A folder for report.html, the tables and the factors").value_name("DIR");
  command.run([&options] {
    Result<Report> report;
    solver::with_threads(options.search.threads, [&] { report = analyze_file(options); });
    return report;
  });
}

}  // namespace crosscheck::cli
