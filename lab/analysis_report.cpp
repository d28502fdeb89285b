#include "lab/analysis_report.h"

#include <algorithm>
#include <numeric>

#include "lab/plot.h"
#include "solver/marks.h"

namespace crosscheck::lab {
namespace {

using solver::RelationVerdict;

constexpr size_t listed_rows = 12;

constexpr std::string_view report_head = R"(<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 68rem; margin: 0 auto;
       padding: 1.5rem 1rem 4rem }
h1 { font-size: 1.7rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.25rem; margin: 2.2rem 0 .5rem; border-bottom: 1px solid #d8dde5 }
h3 { font-size: 1rem; margin: 1.5rem 0 .3rem }
p, dt, thead { color: #4d5768 }
p { margin: .3rem 0 .8rem }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .6rem; margin: 1rem 0 }
dl div { background: #f2f4f8; border-radius: .4rem; padding: .5rem .8rem }
dt { font-size: .85rem }
dd { margin: 0; font-size: 1.3rem; font-weight: 600 }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 0 2rem }
.pair > div { min-width: 0 }
svg { width: 100%; height: auto }
.table { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid #e6e9ef; white-space: nowrap }
td:first-child { max-width: 18rem; overflow: hidden; text-overflow: ellipsis }
</style>
)";

using TextRows = std::vector<std::vector<std::string>>;

std::string grouped(size_t count) { return fmt::to_string(fmt::group_digits(count)); }

// The first row is the header.
std::string html_table(const TextRows& rows) {
  std::string html = "<div class=\"table\"><table>";
  for (const auto& row : rows) {
    const bool is_header = &row == &rows.front();
    html += is_header ? "<thead><tr>" : "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", is_header ? "th" : "td", escape_markup(cell));
    html += is_header ? "</tr></thead>\n" : "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string figure_list(const std::vector<std::pair<std::string_view, std::string>>& figures) {
  std::string html = "<dl>";
  for (const auto& [name, value] : figures) html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  return html + "</dl>\n";
}

std::string plot_section(std::string_view heading, std::string_view plot, std::string_view note,
                         std::string_view details) {
  return fmt::format("<h2>{}</h2>\n<div class=\"pair\"><div>{}</div><div><p>{}</p>{}</div></div>\n", heading, plot,
                     note, details);
}

std::string grades_section(const Analysis& analysis) {
  const auto& voters = analysis.dealt.voters;
  std::vector<double> grades;
  grades.reserve(voters.size());
  for (const uint32_t voter : voters) grades.push_back(solver::grade_of(analysis.assessment.voters[voter].marks));
  std::vector<uint32_t> rows(voters.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(
      rows, {}, [&](uint32_t row) { return std::pair(grades[row], -int64_t{analysis.dealt.matrix.votes(row)}); });
  rows.resize(std::min<size_t>(rows.size(), 6));
  TextRows lowest{{"Lowest graded", "Votes", "Stake", "Grade"}};
  for (const uint32_t row : rows) {
    const TableVoter& voter = analysis.table.voters[voters[row]];
    lowest.push_back(
        {voter.id, grouped(analysis.dealt.matrix.votes(row)), voter.stake.text(), fmt::format("{:.2f}", grades[row])});
  }
  return plot_section(
      "Grades", histogram({"Voters by grade", {.label = "Grade", .from = 0, .to = 1}, {.label = "Voters"}}, grades),
      analysis.dealt.matrix.rule == v1::SCORING_PAPER
          ? "Under the paper's rule, a grade says how closely the model fits a voter's votes."
          : "A grade says how well a voter's votes follow the predictions of models that never saw them. Any viewpoint "
            "that is held consistently earns one; random and constant voting do not.",
      html_table(lowest));
}

std::string viewpoints_section(const Analysis& analysis) {
  const size_t count = analysis.assessment.viewpoints.size();
  if (count == 0)
    return "<h2>Viewpoints</h2>\n<p>The model finds no opinion in any graded voter, so there is no map.</p>\n";
  std::vector<Series> series(count);
  std::vector<double> grade_sums(count);
  for (const solver::AssessedVoter& voter : analysis.assessment.voters) {
    if (voter.viewpoint == solver::no_viewpoint) continue;
    series[voter.viewpoint].points.push_back({voter.place.x, voter.place.y});
    grade_sums[voter.viewpoint] += solver::grade_of(voter.marks);
  }
  TextRows rows{{"Viewpoint", "Voters", "Mean grade"}};
  for (size_t index = 0; index < count; ++index) {
    series[index].label = fmt::format("Viewpoint {}", index + 1);
    const size_t voters = series[index].points.size();
    rows.push_back({std::to_string(index + 1), grouped(voters),
                    fmt::format("{:.2f}", grade_sums[index] / static_cast<double>(voters))});
  }
  return plot_section(
      "Viewpoints",
      scatter_plot({"Viewpoint map", {.label = "Main difference of opinion"}, {.label = "Second difference"}}, series),
      "Each mark is a voter. Those who would vote alike lie together, even if they never voted on the "
      "same relation.",
      html_table(rows));
}

std::string counts_text(const solver::ByLabel<uint32_t>& votes) {
  return fmt::format("{} / {} / {}", grouped(votes.supports), grouped(votes.neutral), grouped(votes.opposes));
}

std::string most_voted(const Analysis& analysis, bool contested) {
  const auto& relations = analysis.assessment.relations;
  std::vector<uint32_t> chosen;
  for (uint32_t index = 0; index < relations.size(); ++index) {
    const RelationVerdict verdict = relations[index].finding.verdict;
    if (verdict != RelationVerdict::too_few_votes && (verdict == RelationVerdict::contested) == contested)
      chosen.push_back(index);
  }
  if (chosen.empty()) return {};
  std::ranges::stable_sort(chosen, std::greater{},
                           [&](uint32_t index) { return relations[index].tally.votes.total(); });
  chosen.resize(std::min(chosen.size(), listed_rows));

  const size_t viewpoints = analysis.assessment.viewpoints.size();
  TextRows rows{{"Relation", contested ? "Leading" : "Verdict", "All votes"}};
  for (size_t viewpoint = 1; viewpoint <= viewpoints; ++viewpoint)
    rows[0].push_back(fmt::format("Viewpoint {}", viewpoint));
  rows[0].emplace_back("Reason");
  for (const uint32_t index : chosen) {
    const auto& [tally, lean, finding] = relations[index];
    auto& row = rows.emplace_back(std::vector{analysis.table.relations[index],
                                              std::string(name_of(solver::verdict_of(finding.leading))),
                                              counts_text(tally.votes)});
    for (const auto& votes : std::span(tally.by_viewpoint).first(viewpoints)) row.push_back(counts_text(votes));
    std::ranges::replace(row.emplace_back(name_of(finding.reason)), '-', ' ');
  }
  return fmt::format("<h3>{}, with the most votes</h3>\n{}", contested ? "Contested" : "Decided", html_table(rows));
}

std::string verdicts_section(const Analysis& analysis) {
  std::vector<std::pair<std::string_view, std::string>> counts;
  counts.reserve(all_verdicts.size());
  for (const RelationVerdict verdict : all_verdicts)
    counts.emplace_back(name_of(verdict), grouped(analysis.count_of(verdict)));
  return "<h2>Verdicts</h2>\n<p>The label with the most weight, by grade and stake, becomes the verdict unless a real "
         "share of graded voters is against it. Votes are shown as supports / neutral / opposes, and relations.csv "
         "lists "
         "every relation.</p>\n" +
         figure_list(counts) + most_voted(analysis, true) + most_voted(analysis, false);
}

std::string convergence_section(const Analysis& analysis) {
  const bool by_sweep = analysis.algorithm == "als";
  std::array<Series, 2> series{{{.label = "RSBE"}, {.label = "Lower bound"}}};
  for (size_t step = 0; step < analysis.history.size(); ++step) {
    series[0].points.push_back({static_cast<double>(step + 1), analysis.history[step].rsbe});
  }
  series[1].points = {{1, analysis.rsbe_lower_bound},
                      {static_cast<double>(analysis.history.size()), analysis.rsbe_lower_bound}};
  return plot_section(
      "Convergence",
      line_plot({"The search", {.label = by_sweep ? "Sweep" : "Ranks tried"}, {.label = "RSBE"}}, series),
      "Solvers compete for the lowest RSBE: the weighted squared error, plus a penalty on the factors' size. No "
      "solution "
      "of any rank can go below the lower bound.",
      html_table({{"Solution", ""},
                  {"Algorithm", analysis.algorithm},
                  {"Scoring", analysis.dealt.matrix.rule == v1::SCORING_PAPER ? "paper" : "held-out"},
                  {"Rank", std::to_string(analysis.factors->rank)},
                  {"Lambda", fmt::format("{:.2f}", solver::lambda_of(analysis.dealt.matrix))},
                  {"RSBE", fmt::format("{:.2f}", analysis.rsbe)},
                  {"Lower bound", fmt::format("{:.2f}", analysis.rsbe_lower_bound)}}));
}

}  // namespace

std::string analysis_report(const Analysis& analysis) {
  std::string page = fmt::format("{0}{1}<title>Analysis of {2}</title>\n<main>\n<h1>Analysis of {2}</h1>\n",
                                 report_opening, report_head, escape_markup(analysis.source.filename().string()));
  page += figure_list({{"Votes", grouped(analysis.table.votes.size())},
                       {"Relations", grouped(analysis.table.relations.size())},
                       {"Voters", grouped(analysis.table.voters.size())},
                       {"Graded voters", grouped(analysis.dealt.voters.size())},
                       {"Mean grade", fmt::format("{:.2f}", analysis.mean_grade())}});
  if (analysis.dealt.voters.empty()) {
    page += "<p>No voter has a stake and ten votes, so there is no model, and verdicts rest on the votes alone.</p>\n";
    page += verdicts_section(analysis);
  } else {
    page += grades_section(analysis) + viewpoints_section(analysis) + verdicts_section(analysis) +
            convergence_section(analysis);
  }
  return page + "</main>\n</html>\n";
}

}  // namespace crosscheck::lab
