#include "lab/experiments/study.h"

#include <oneapi/tbb/parallel_for.h>

#include "lab/plot.h"
#include "lab/table_writer.h"

namespace crosscheck::lab {
namespace {

constexpr std::array studies{
    Study{"figure-5", study_degrees},
    Study{"figure-6", study_sbsvd_grid},
    Study{"figure-7", study_adversary_stakes},
    Study{"figure-8", study_noise},
    Study{"balanced-votes", study_balanced_votes},
    Study{"scoring-rules", study_scoring_rules},
    Study{"scoretree-figure-3", study_score_accuracy},
    Study{"scoretree-figure-4", study_score_messages},
};

// The page and each plot start so. A table is known by its plot.
constexpr std::string_view exhibit_opening = "<!-- crosscheck experiment -->\n";

// Further digits would say more of the seed than of the finding.
double to_five_digits(double value) { return std::stod(fmt::format("{:.5g}", value)); }

Verdict write_exhibit_table(const std::filesystem::path& path, const Exhibit& exhibit) {
  TableWriter writer(path);
  for (const std::string& column : exhibit.columns) writer.text(column);
  writer.end_row();
  for (const auto& row : exhibit.rows) {
    for (const Exhibit::Value& value : row) {
      if (const double* number = std::get_if<double>(&value)) {
        writer.number(to_five_digits(*number));
      } else {
        writer.text(std::get<std::string>(value));
      }
    }
    writer.end_row();
  }
  return writer.finish();
}

Verdict write_exhibit_file(const std::filesystem::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(exhibit_opening);
  file.write(text);
  return file.finish();
}

Verdict check_exhibit_folder(const std::filesystem::path& folder, std::span<const Exhibit> exhibits) {
  for (const Exhibit& exhibit : exhibits) {
    const bool is_ours = opens_with(folder / (exhibit.name + ".svg"), exhibit_opening);
    for (const char* ending : {".svg", ".csv"})
      CROSSCHECK_TRY(check_replaceable(folder / (exhibit.name + ending), is_ours));
  }
  return check_replaceable(folder / "index.html", opens_with(folder / "index.html", exhibit_opening));
}

}  // namespace

std::span<const Study> all_studies() { return studies; }

Verdict run_trials(size_t count, const std::function<Verdict(size_t)>& run) {
  std::vector<Verdict> verdicts(count);
  tbb::parallel_for(size_t{0}, count, [&](size_t index) { verdicts[index] = run(index); }, tbb::simple_partitioner());
  for (const Verdict& verdict : verdicts) CROSSCHECK_TRY(verdict);
  return {};
}

Verdict write_exhibits(const std::filesystem::path& folder, std::span<const Exhibit> exhibits) {
  CROSSCHECK_TRY(check_exhibit_folder(folder, exhibits));
  std::string page =
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Crosscheck experiments</title>\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<style>body{font:16px/1.5 sans-serif;max-width:1120px;margin:2em auto;padding:0 1em}"
      "figure{margin:3em 0}figure>svg{max-width:100%;height:auto}</style>\n<h1>Crosscheck experiments</h1>\n";
  for (const Exhibit& exhibit : exhibits) {
    CROSSCHECK_TRY(write_exhibit_file(folder / (exhibit.name + ".svg"), exhibit.plot));
    CROSSCHECK_TRY(write_exhibit_table(folder / (exhibit.name + ".csv"), exhibit));
    page += fmt::format("<figure>{0}<figcaption>{1} <a href=\"{2}.csv\">{2}.csv</a></figcaption></figure>\n",
                        exhibit.plot, escape_markup(exhibit.caption), escape_markup(exhibit.name));
  }
  return write_exhibit_file(folder / "index.html", page + "</html>\n");
}

}  // namespace crosscheck::lab
