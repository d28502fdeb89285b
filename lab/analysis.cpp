#include "lab/analysis.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "lab/analysis_report.h"
#include "lab/npy.h"
#include "lab/table_writer.h"
#include "solver/marks.h"

namespace crosscheck::lab {
namespace {

using std::filesystem::path;

Verdict write_report(const path& file, const Analysis& analysis) {
  OutputFile page(file);
  page.write(analysis_report(analysis));
  return page.finish();
}

Verdict write_graded_voters(const path& file, const Analysis& analysis) {
  TableWriter table(file);
  for (const char* name : {"voter", "stake", "votes", "consistency", "grade", "viewpoint", "x", "y"}) table.text(name);
  table.end_row();
  for (uint32_t row = 0; row < analysis.dealt.voters.size(); ++row) {
    const TableVoter& listed = analysis.table.voters[analysis.dealt.voters[row]];
    const solver::AssessedVoter& voter = analysis.assessment.voters[analysis.dealt.voters[row]];
    table.text(listed.id).text(listed.stake.text()).integer(analysis.dealt.matrix.votes(row));
    table.number(static_cast<double>(voter.marks.consistency) / scoring::full_grade)
        .number(solver::grade_of(voter.marks));
    table.integer(voter.viewpoint == solver::no_viewpoint ? 0 : voter.viewpoint + 1);
    for (const double coordinate : {voter.place.x, voter.place.y}) table.number(std::round(coordinate * 1e4) / 1e4);
    table.end_row();
  }
  return table.finish();
}

Verdict write_verdicts(const path& file, const Analysis& analysis) {
  const size_t viewpoints = analysis.assessment.viewpoints.size();
  TableWriter table(file);
  for (const char* name : {"relation", "verdict", "leading", "reason", "supports", "neutral", "opposes"})
    table.text(name);
  for (size_t viewpoint = 1; viewpoint <= viewpoints; ++viewpoint) {
    for (const char* label : {"supports", "neutral", "opposes"}) table.text(fmt::format("{}_{}", label, viewpoint));
  }
  table.end_row();
  const auto write_counts = [&](const solver::ByLabel<uint32_t>& votes) {
    table.integer(votes.supports).integer(votes.neutral).integer(votes.opposes);
  };
  for (size_t index = 0; index < analysis.table.relations.size(); ++index) {
    const auto& [tally, lean, finding] = analysis.assessment.relations[index];
    table.text(analysis.table.relations[index]).text(name_of(finding.verdict));
    table.text(name_of(solver::verdict_of(finding.leading))).text(name_of(finding.reason));
    write_counts(tally.votes);
    std::ranges::for_each(std::span(tally.by_viewpoint).first(viewpoints), write_counts);
    table.end_row();
  }
  return table.finish();
}

Verdict write_matrix_votes(const path& file, const Analysis& analysis) {
  const scoring::Matrix& matrix = analysis.dealt.matrix;
  TableWriter table(file);
  table.text("voter").text("relation").text("vote").text("fold").text("stake").end_row();
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    const std::string& voter = analysis.table.voters[analysis.dealt.voters[row]].id;
    const std::string stake = matrix.stakes[row].text();
    const uint8_t* fold = &matrix.folds[matrix.row_starts[row]];
    for (const scoring::Cell cell : matrix.row(row)) __builtin_prefetch(&analysis.table.relations[cell.column()]);
    for (const scoring::Cell cell : matrix.row(row)) {
      table.text(voter).text(analysis.table.relations[cell.column()]).integer(cell.value()).integer(*fold++);
      table.text(stake).end_row();
    }
  }
  return table.finish();
}

Verdict write_u(const path& file, const Analysis& analysis) {
  const scoring::Factors& factors = *analysis.factors;
  return write_npy(file, factors.u, {analysis.dealt.matrix.rows(), factors.models, factors.rank});
}

Verdict write_v(const path& file, const Analysis& analysis) {
  const scoring::Factors& factors = *analysis.factors;
  return write_npy(file, factors.v, {analysis.dealt.matrix.columns, factors.models, factors.rank});
}

struct AnalysisFile {
  const char* name;
  Verdict (*write)(const path&, const Analysis&);
};

constexpr AnalysisFile report_file{"report.html", write_report};
constexpr auto data_files = std::to_array<AnalysisFile>({{"votes.csv", write_matrix_votes},
                                                         {"voters.csv", write_graded_voters},
                                                         {"relations.csv", write_verdicts},
                                                         {"u.npy", write_u},
                                                         {"v.npy", write_v}});

}  // namespace

double Analysis::mean_grade() const {
  double sum = 0;
  for (const solver::AssessedVoter& voter : assessment.voters) sum += solver::grade_of(voter.marks);
  return dealt.voters.empty() ? 0 : sum / static_cast<double>(dealt.voters.size());
}

size_t Analysis::count_of(solver::RelationVerdict verdict) const {
  return std::ranges::count(assessment.relations, verdict,
                            [](const solver::AssessedRelation& relation) { return relation.finding.verdict; });
}

Verdict prepare_analysis_folder(const path& folder, const path& source) {
  std::error_code fault;
  std::filesystem::create_directories(folder, fault);
  if (fault) return reject(Code::file_error, "cannot make {}: {}", folder.string(), fault.message());
  const bool is_ours = opens_with(folder / report_file.name, report_opening);
  const auto check = [&](const AnalysisFile& output) -> Verdict {
    const path file = folder / output.name;
    return check_replaceable(file, is_ours && !std::filesystem::equivalent(file, source, fault));
  };
  for (const AnalysisFile& output : data_files) CROSSCHECK_TRY(check(output));
  return check(report_file);
}

Verdict write_analysis(const path& folder, const Analysis& analysis) {
  // A run that fails halfway must leave no mixture of two analyses, and a folder that the next run knows for its own.
  std::error_code ignored;
  for (const AnalysisFile& output : data_files) std::filesystem::remove(folder / output.name, ignored);
  CROSSCHECK_TRY(report_file.write(folder / report_file.name, analysis));
  std::array<Verdict, data_files.size()> written;
  tbb::parallel_for(size_t{0}, data_files.size(), [&](size_t index) {
    written[index] = data_files[index].write(folder / data_files[index].name, analysis);
  });
  for (const Verdict& verdict : written) CROSSCHECK_TRY(verdict);
  return {};
}

}  // namespace crosscheck::lab
