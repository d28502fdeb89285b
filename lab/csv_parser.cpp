#include "lab/csv_parser.h"

#include <csv.h>

#include <utility>

namespace crosscheck::lab {
namespace {

constexpr size_t max_record_mib = 4;

size_t count_line_ends(std::string_view text) {
  size_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    if (byte == '\r' || (byte == '\n' && previous != '\r')) ++count;
    previous = byte;
  }
  return count;
}

}  // namespace

CsvParser::CsvParser(char separator, size_t first_line, RecordHandler handle)
    : state_(std::make_unique<csv_parser>()), handle_(std::move(handle)), line_(first_line) {
  csv_init(state_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(state_.get(), static_cast<unsigned char>(separator));
}

CsvParser::~CsvParser() { csv_free(state_.get()); }

Verdict CsvParser::feed(std::string_view text) {
  const size_t line_before = line_;
  const size_t parsed = csv_parse(state_.get(), text.data(), text.size(), on_cell, on_record_end, this);
  CROSSCHECK_TRY(verdict_);
  if (parsed != text.size()) {
    return reject(Code::malformed,
                  "a quotation mark is out of place or never closed; put the whole cell in quotes and double any "
                  "quotes inside it");
  }
  bytes_since_record_ = line_ == line_before ? bytes_since_record_ + text.size() : 0;
  if (bytes_since_record_ > max_record_mib << 20U) {
    return reject(Code::oversized, "the row is longer than {} MiB; look for a quotation mark that is never closed",
                  max_record_mib);
  }
  return {};
}

Verdict CsvParser::finish() {
  if (csv_fini(state_.get(), on_cell, on_record_end, this) != 0 && verdict_) {
    return reject(Code::malformed, "a quotation mark is never closed");
  }
  return verdict_;
}

void CsvParser::on_cell(void* text, size_t size, void* parser) {
  auto& self = *static_cast<CsvParser*>(parser);
  if (!self.verdict_) return;
  if (self.cell_count_ == self.cells_.size()) self.cells_.emplace_back();
  self.cells_[self.cell_count_++] = std::string_view(static_cast<const char*>(text), size);
}

// libcsv reports each half of a CRLF as the end of a record.
void CsvParser::on_record_end(int terminator, void* parser) {
  auto& self = *static_cast<CsvParser*>(parser);
  if (!self.verdict_) return;
  const auto cells = std::span(self.cells_).first(std::exchange(self.cell_count_, 0));
  const bool after_carriage_return = std::exchange(self.after_carriage_return_, terminator == '\r');
  if (cells.empty() && after_carriage_return && terminator == '\n') return;
  if (!cells.empty()) self.verdict_ = self.handle_(cells);
  if (!self.verdict_) return;
  ++self.line_;
  for (const std::string& cell : cells) self.line_ += count_line_ends(cell);
}

}  // namespace crosscheck::lab
