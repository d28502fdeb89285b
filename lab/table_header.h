#pragma once

#include <optional>

#include "lab/table_reader.h"

namespace crosscheck::lab {

struct TableHeader {
  char separator = ',';
  size_t line = 0;
  /// In bytes, up to the header's line end.
  size_t end = 0;
  /// Cells up to the last that has a name.
  size_t width = 0;
  /// Where each of the columns asked for lies in a row.
  std::vector<std::optional<size_t>> places;
};

/// Finds the first line that names every required column, under any of the separators. On failure, `line` is the one
/// to blame.
Result<TableHeader> find_header(std::string_view start_of_file, std::span<const Column> columns, size_t& line);

}  // namespace crosscheck::lab
