#include <cmath>

#include "lab/adversaries.h"
#include "lab/experiments/study.h"
#include "lab/plot.h"
#include "lab/viewpoints.h"
#include "solver/als.h"
#include "solver/marks.h"

namespace crosscheck::lab {
namespace {

constexpr std::array account_percents{10, 30, 50, 70};
constexpr std::array compared_rules{v1::SCORING_HELD_OUT, v1::SCORING_PAPER};

// Two viewpoints, with equal stakes and no random voters.
Result<VoteTable> honest_crowd(uint64_t seed) {
  const auto mixed = generate_viewpoints({.voters = 200, .relations = 200, .votes = 8000, .seed = seed});
  CROSSCHECK_TRY(mixed);
  VoteTable crowd{.relations = mixed->relations};
  for (uint32_t voter = 0; voter < mixed->voters.size(); ++voter) {
    if (mixed->voters[voter].kind != "honest") continue;
    for (TableVote vote : mixed->votes_of(voter)) {
      vote.voter = static_cast<uint32_t>(crowd.voters.size());
      crowd.votes.push_back(vote);
    }
    crowd.voters.push_back({.id = mixed->voters[voter].id});
  }
  return crowd;
}

struct Earnings {
  double accounts = 0;
  double grades = 0;
  // In proportion to what the chain pays, and to what the paper's unbounded consistency would.
  double by_grade = 0;
  double by_consistency = 0;

  double mean_grade() const { return grades / accounts; }
};

struct Contest {
  Adversary kind;
  int percent;
  v1::Scoring rule;
  Earnings honest;
  Earnings adversaries;

  double adversaries_share(double Earnings::* pay) const {
    return adversaries.*pay == 0 ? 0 : adversaries.*pay / (adversaries.*pay + honest.*pay);
  }
};

Verdict run_contest(const VoteTable& crowd, uint64_t seed, Contest& contest) {
  const Hash fold_seed = solver::fold_seed_of(seed);
  const double graded = to_matrix(crowd, v1::SCORING_PAPER, fold_seed).matrix.rows();
  const auto accounts = static_cast<size_t>(std::lround(graded * contest.percent / (100 - contest.percent)));
  VoteTable table = crowd;
  CROSSCHECK_TRY(
      add_adversaries(table, {.kind = contest.kind, .accounts = std::max<size_t>(accounts, 1), .seed = seed}));

  const auto [matrix, voters] = to_matrix(table, contest.rule, fold_seed);
  const auto solution = solver::AlternatingLeastSquares().solve(matrix, {.threads = 1, .seed = seed});
  CROSSCHECK_TRY(solution);
  const auto factors = solver::to_fixed_point(matrix, *solution);
  CROSSCHECK_TRY(factors);
  const std::vector<scoring::Marks> marks = solver::mark_rows(matrix, *factors);
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    Earnings& group = voters[row] < crowd.voters.size() ? contest.honest : contest.adversaries;
    const auto stake = static_cast<double>(matrix.stakes[row].units);
    ++group.accounts;
    group.grades += solver::grade_of(marks[row]);
    group.by_grade += stake * solver::grade_of(marks[row]);
    group.by_consistency += stake * static_cast<double>(marks[row].consistency);
  }
  return {};
}

struct ContestLine {
  std::string label;
  v1::Scoring rule;
  double (*value)(const Contest&);
};

// One plot for each kind of adversary.
std::string plot_contests(std::span<const Contest> contests, std::string_view title, const Axis& y,
                          std::span<const ContestLine> lines) {
  std::vector<std::string> plots;
  for (const Adversary kind : all_adversaries) {
    std::vector<Series> series;
    for (const ContestLine& line : lines) {
      // Lines often coincide, and would hide each other's markers.
      const double shift = 1.5 * (static_cast<double>(series.size()) - (static_cast<double>(lines.size() - 1) / 2));
      series.push_back({.label = line.label});
      for (const Contest& contest : contests) {
        if (contest.kind != kind || contest.rule != line.rule) continue;
        series.back().points.push_back({contest.percent + shift, line.value(contest)});
      }
    }
    const Axis x{.label = "Adversaries, as % of accounts (markers set side by side)",
                 .ticks = {account_percents.begin(), account_percents.end()}};
    plots.push_back(line_plot({.title = fmt::format("{} voters", name_of(kind)), .x = x, .y = y}, series));
  }
  return panels(title, plots, 2);
}

double honest_grade(const Contest& contest) { return contest.honest.mean_grade(); }
double adversary_grade(const Contest& contest) { return contest.adversaries.mean_grade(); }
double reward_percent(const Contest& contest) { return 100 * contest.adversaries_share(&Earnings::by_grade); }
double consistency_percent(const Contest& contest) {
  return 100 * contest.adversaries_share(&Earnings::by_consistency);
}

}  // namespace

Result<std::vector<Exhibit>> study_scoring_rules(const StudyOptions& options) {
  const Result<VoteTable> crowd = options.votes ? *options.votes : honest_crowd(options.seed);
  CROSSCHECK_TRY(crowd);
  std::vector<Contest> contests;
  for (const Adversary kind : all_adversaries) {
    for (const int percent : account_percents) {
      for (const v1::Scoring rule : compared_rules) contests.push_back({kind, percent, rule});
    }
  }
  CROSSCHECK_TRY(run_trials(contests.size(), [&](size_t i) { return run_contest(*crowd, options.seed, contests[i]); }));

  Exhibit grades{.name = "scoring-grades",
                 .caption = "Mean grades under each rule. Every adversary stakes 5 tokens.",
                 .columns = {"adversary", "account_percent", "scoring", "honest_grade", "adversary_grade"}};
  Exhibit rewards{.name = "scoring-rewards",
                  .caption =
                      "What the adversaries take of all that is paid. The paper pays by consistency, which has "
                      "no bound; a chain on the paper's rule caps it.",
                  .columns = {"adversary", "account_percent", "scoring", "reward_percent", "consistency_percent"}};
  for (const Contest& contest : contests) {
    const std::string kind(name_of(contest.kind));
    const std::string rule = contest.rule == v1::SCORING_PAPER ? "paper" : "held-out";
    const auto percent = static_cast<double>(contest.percent);
    grades.rows.push_back({kind, percent, rule, honest_grade(contest), adversary_grade(contest)});
    rewards.rows.push_back({kind, percent, rule, reward_percent(contest), consistency_percent(contest)});
  }
  grades.plot = plot_contests(contests, "Grades under both scoring rules", {.label = "Mean grade", .from = 0, .to = 1},
                              std::array{ContestLine{"held-out: honest", v1::SCORING_HELD_OUT, honest_grade},
                                         ContestLine{"held-out: adversaries", v1::SCORING_HELD_OUT, adversary_grade},
                                         ContestLine{"paper: honest", v1::SCORING_PAPER, honest_grade},
                                         ContestLine{"paper: adversaries", v1::SCORING_PAPER, adversary_grade}});
  rewards.plot =
      plot_contests(contests, "The adversaries' share of rewards", {.label = "% of rewards", .from = 0, .to = 100},
                    std::array{ContestLine{"held-out", v1::SCORING_HELD_OUT, reward_percent},
                               ContestLine{"paper, capped", v1::SCORING_PAPER, reward_percent},
                               ContestLine{"paper, uncapped", v1::SCORING_PAPER, consistency_percent}});
  return std::vector{std::move(grades), std::move(rewards)};
}

}  // namespace crosscheck::lab
