#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace crosscheck::lab {

struct Column {
  /// In lower case. A header may use any case, and spaces or hyphens for underscores.
  std::string_view name;
  /// A required column must be in the header, and filled in every row.
  bool required = true;
  /// If set, a line above the header with such a value in this column is a misplaced row, not a title.
  bool (*recognises)(std::string_view cell) = nullptr;
  /// What another program calls it. It serves where no column has the name itself.
  std::string_view alias;
};

struct TableRow {
  /// Where the row starts in the file, from 1.
  size_t line = 0;
  /// In the order of the columns asked for: valid UTF-8 with no spaces around it, empty for an absent column. The
  /// text lasts until the handler returns.
  std::vector<std::string_view> cells;
};

/// Its error need only give the cause; the reader adds the file and line.
using RowHandler = std::function<Verdict(const TableRow&)>;

/// Reads a UTF-8 table as people and spreadsheets save one: comma, semicolon or tab separators, any line ends, a
/// byte-order mark, blank rows, a title above the header, columns in any order and others beside them. Stops at the
/// first fault. A table with no rows is one.
Verdict read_table(const std::filesystem::path& path, std::span<const Column> columns, const RowHandler& handle);

}  // namespace crosscheck::lab
