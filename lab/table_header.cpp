#include "lab/table_header.h"

#include <algorithm>

#include "lab/cell_text.h"
#include "lab/csv_parser.h"

namespace crosscheck::lab {
namespace {

constexpr size_t max_header_line = 100;

std::vector<std::string_view> first_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty() && lines.size() < max_header_line) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

// A title need not be well formed; one that is not has no cells.
std::vector<std::string> split_line(std::string_view line, char separator) {
  std::vector<std::string> cells;
  CsvParser parser(separator, 1, [&](std::span<const std::string> record) {
    for (const std::string& cell : record) cells.emplace_back(trim(cell));
    return Verdict{};
  });
  if (parser.feed(line)) std::ignore = parser.finish();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// One line read as a header.
struct Candidate {
  TableHeader header;
  std::vector<std::string_view> missing;
  std::optional<std::string_view> repeated;
};

Candidate read_as_header(std::string_view line, char separator, std::span<const Column> columns) {
  std::vector<std::string> names = split_line(line, separator);
  for (std::string& name : names) {
    name = lower_case(name);
    std::ranges::replace_if(name, [](char byte) { return byte == ' ' || byte == '-'; }, '_');
  }
  Candidate candidate{.header = {.separator = separator, .width = names.size()}};
  for (const Column& column : columns) {
    auto& place = candidate.header.places.emplace_back();
    const bool by_alias = !column.alias.empty() && std::ranges::count(names, column.name) == 0;
    const std::string_view sought = by_alias ? column.alias : column.name;
    const auto name = std::ranges::find(names, sought);
    if (name != names.end()) place = static_cast<size_t>(name - names.begin());
    if (!place && column.required) candidate.missing.push_back(column.name);
    if (std::ranges::count(names, sought) > 1) candidate.repeated = sought;
  }
  return candidate;
}

bool is_misplaced_row(std::string_view line, const TableHeader& header, std::span<const Column> columns) {
  const std::vector<std::string> cells = split_line(line, header.separator);
  bool recognised = false;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].required) continue;
    const size_t place = *header.places[i];
    if (place >= cells.size() || cells[place].empty()) return false;
    recognised |= columns[i].recognises != nullptr && columns[i].recognises(cells[place]);
  }
  return recognised;
}

}  // namespace

Result<TableHeader> find_header(std::string_view start_of_file, std::span<const Column> columns, size_t& line) {
  const std::vector<std::string_view> lines = first_lines(start_of_file);
  const Candidate nothing = read_as_header("", ',', columns);
  Candidate best = nothing;
  for (size_t i = 0; i < lines.size() && !best.missing.empty(); ++i) {
    for (const char separator : {',', ';', '\t'}) {
      Candidate candidate = read_as_header(lines[i], separator, columns);
      if (candidate.missing.size() >= best.missing.size()) continue;
      best = std::move(candidate);
      best.header.line = i + 1;
      best.header.end = static_cast<size_t>(lines[i].end() - start_of_file.begin());
    }
  }

  line = std::max<size_t>(best.header.line, 1);
  if (best.header.line == 0) {
    return reject(Code::malformed,
                  "there is no header; start with a row that names the columns {}, separated by "
                  "commas, semicolons or tabs",
                  fmt::join(nothing.missing, ", "));
  }
  if (!best.missing.empty()) {
    return reject(Code::malformed, "the header has no column named {}; it needs {}", fmt::join(best.missing, " or "),
                  fmt::join(nothing.missing, ", "));
  }
  if (best.repeated) return reject(Code::malformed, "two columns are named {}; remove or rename one", *best.repeated);
  for (line = 1; line < best.header.line; ++line) {
    if (is_misplaced_row(lines[line - 1], best.header, columns)) {
      return reject(Code::malformed, "this row is above the header, which is on line {}; move the header to the top",
                    best.header.line);
    }
  }
  return best.header;
}

}  // namespace crosscheck::lab
