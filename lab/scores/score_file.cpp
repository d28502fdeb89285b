#include "lab/scores/score_file.h"

#include "lab/cell_text.h"
#include "lab/id_numbers.h"
#include "lab/table_reader.h"

namespace crosscheck::lab {

Result<double> parse_score(std::string_view cell) {
  const bool is_percentage = cell.ends_with('%');
  const auto number = parse_number(is_percentage ? cell.substr(0, cell.find_last_not_of("% ") + 1) : cell);
  const double score = number.value_or(-1) / (is_percentage ? 100 : 1);
  if (score >= 0 && score <= 1) return score;
  return reject(Code::out_of_range, "{} is not a score; write a number from 0 to 1, such as 0.8", quote_cell(cell));
}

Result<ScoreTable> read_scores(const std::filesystem::path& path) {
  constexpr auto columns = std::to_array<Column>(
      {{"annotator"}, {"item"}, {"score", true, [](std::string_view cell) { return parse_score(cell).has_value(); }}});
  ScoreTable table;
  auto& rows = table.matrix.rows;
  IdNumbers annotators;
  IdNumbers items;
  CROSSCHECK_TRY(read_table(path, columns, [&](const TableRow& row) -> Verdict {
    const auto score = parse_score(row.cells[2]);
    CROSSCHECK_TRY(score);
    const uint32_t annotator = annotators.number_of(row.cells[0]);
    const uint32_t item = items.number_of(row.cells[1]);
    if (annotator == rows.size()) rows.emplace_back();
    if (item == table.items.size()) table.items.emplace_back(row.cells[1]);
    rows[annotator].push_back({item, *score});
    return {};
  }));
  table.matrix.items = table.items.size();
  for (std::vector<credibility::Score>& row : rows) {
    // Latest first, which is the one that `unique` keeps.
    std::ranges::reverse(row);
    std::ranges::stable_sort(row, {}, &credibility::Score::item);
    row.erase(std::ranges::unique(row, {}, &credibility::Score::item).begin(), row.end());
  }
  return table;
}

}  // namespace crosscheck::lab
