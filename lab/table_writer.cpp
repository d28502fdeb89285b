#include "lab/table_writer.h"

#include <csv.h>

#include <algorithm>
#include <utility>

#include "lab/cell_text.h"

namespace crosscheck::lab {
namespace {

constexpr size_t write_size = size_t{1} << 16U;

// Text that has apostrophes in front already gets one more, so that different ids stay different.
bool could_be_formula(std::string_view cell) {
  while (cell.starts_with('\'')) cell.remove_prefix(1);
  const std::string_view start = trim(cell).substr(0, 1);
  return start == "=" || start == "+" || start == "-" || start == "@";
}

// Semicolons and tabs too, or a spreadsheet that splits at those would start a new cell with the text after them.
bool needs_quotes(std::string_view cell) {
  return std::ranges::any_of(
      cell, [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == ',' || byte == ';'; });
}

}  // namespace

TableWriter& TableWriter::text(std::string_view cell) {
  std::string guarded;
  if (could_be_formula(cell)) cell = guarded = fmt::format("'{}", cell);
  start_cell();
  if (!needs_quotes(cell)) {
    pending_ += cell;
    return *this;
  }
  const size_t start = pending_.size();
  const size_t size = csv_write(nullptr, 0, cell.data(), cell.size());
  pending_.resize(start + size);
  csv_write(&pending_[start], size, cell.data(), cell.size());
  return *this;
}

TableWriter& TableWriter::integer(int64_t cell) {
  start_cell();
  const fmt::format_int digits(cell);
  pending_.append(digits.data(), digits.size());
  return *this;
}

TableWriter& TableWriter::number(double cell) {
  start_cell();
  pending_ += fmt::to_string(cell);
  return *this;
}

void TableWriter::start_cell() {
  if (std::exchange(row_started_, true)) pending_ += ',';
}

void TableWriter::end_row() {
  pending_ += '\n';
  row_started_ = false;
  if (pending_.size() < write_size) return;
  file_.write(pending_);
  pending_.clear();
}

Verdict TableWriter::finish() {
  file_.write(std::exchange(pending_, {}));
  return file_.finish();
}

}  // namespace crosscheck::lab
