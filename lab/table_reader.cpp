#include "lab/table_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "lab/cell_text.h"
#include "lab/csv_parser.h"
#include "lab/table_header.h"

namespace crosscheck::lab {
namespace {

constexpr size_t read_size = size_t{1} << 20U;

// Gives an empty piece at the end of the file.
Result<std::string_view> read_piece(const std::filesystem::path& path, std::ifstream& file, std::string& buffer) {
  file.read(buffer.data(), std::ssize(buffer));
  if (!file.is_open() || file.bad()) {
    return reject(Code::file_error, "cannot read {}: {}", path.string(), std::strerror(errno));
  }
  return std::string_view(buffer).substr(0, static_cast<size_t>(file.gcount()));
}

Verdict pick_cells(std::span<const std::string> record, const TableHeader& header, std::span<const Column> columns,
                   std::vector<std::string_view>& cells) {
  if (record.size() < header.width) {
    return reject(Code::malformed, "the row has only {} of the header's {} cells", record.size(), header.width);
  }
  for (const std::string& extra : record.subspan(header.width)) {
    if (trim(extra).empty()) continue;
    return reject(Code::malformed, "{} lies past the header's {} columns; put a cell that holds {:?} in quotes",
                  quote_cell(extra), header.width, std::string(1, header.separator));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!header.places[i]) continue;
    cells[i] = trim(record[*header.places[i]]);
    if (cells[i].empty() && columns[i].required) {
      return reject(Code::malformed, "the {} cell is empty; fill it in or remove the row", columns[i].name);
    }
    if (!is_utf8(cells[i])) {
      return reject(Code::malformed, "the {} cell is not UTF-8 text; save the file as \"CSV UTF-8\"", columns[i].name);
    }
  }
  return {};
}

}  // namespace

Verdict read_table(const std::filesystem::path& path, std::span<const Column> columns, const RowHandler& handle) {
  const auto fault_at = [&](size_t line, const Error& error) {
    return reject(error.code, "{}, line {}: {}", path.string(), line, error.detail);
  };
  std::string buffer(read_size, '\0');
  std::ifstream file(path, std::ios::binary);
  auto piece = read_piece(path, file, buffer);
  CROSSCHECK_TRY(piece);
  if (constexpr std::string_view mark = "\ufeff"; piece->starts_with(mark)) piece->remove_prefix(mark.size());
  if (trim(*piece).empty()) return reject(Code::malformed, "{} is empty", path.string());
  if (piece->contains('\0')) {
    return reject(Code::malformed, "{} is not UTF-8 text (a workbook, or UTF-16?); save it as \"CSV UTF-8\"",
                  path.string());
  }

  size_t header_line = 0;
  const auto header = find_header(*piece, columns, header_line);
  if (!header) return fault_at(header_line, header.error());
  piece->remove_prefix(header->end);

  TableRow row{.cells = std::vector<std::string_view>(columns.size())};
  CsvParser parser(header->separator, header->line, [&](std::span<const std::string> record) -> Verdict {
    if (std::ranges::all_of(record, [](const std::string& cell) { return trim(cell).empty(); })) return {};
    CROSSCHECK_TRY(pick_cells(record, *header, columns, row.cells));
    row.line = parser.line();
    return handle(row);
  });
  while (!piece->empty()) {
    if (const Verdict fed = parser.feed(*piece); !fed) return fault_at(parser.line(), fed.error());
    piece = read_piece(path, file, buffer);
    CROSSCHECK_TRY(piece);
  }
  if (const Verdict finished = parser.finish(); !finished) return fault_at(parser.line(), finished.error());
  if (row.line == 0) return fault_at(header->line, {Code::malformed, "there are no rows below the header"});
  return {};
}

}  // namespace crosscheck::lab
