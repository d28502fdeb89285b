#include "cli/output.h"

#include <boost/json/serialize.hpp>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ranges>

#include "core/text.h"

namespace crosscheck::cli {
namespace {

struct OutputState {
  std::atomic<bool> json;
  std::atomic<bool> reported;
};

OutputState& output_state() {
  static OutputState state;
  return state;
}

bool write_stream(std::FILE* stream, std::string_view bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() && std::fflush(stream) == 0;
}

Verdict write_result(std::string_view bytes) {
  if (output_state().reported.exchange(true) || write_stream(stdout, bytes)) return {};
  return reject(Code::file_error, "the command ran, but its result could not be written: {}",
                std::generic_category().message(errno));
}

std::string printable_lines(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string lines;
  for (const auto line : std::views::split(text, '\n')) lines += printable({line.begin(), line.end()}) + '\n';
  return lines;
}

/// Boost alone would write 0.95 as 9.5E-1, and an infinity as something that is not JSON.
std::string json_text(const boost::json::value& value) {
  if (const double* number = value.if_double()) return std::isfinite(*number) ? fmt::format("{}", *number) : "null";
  std::vector<std::string> parts;
  if (const auto* array = value.if_array()) {
    std::ranges::transform(*array, std::back_inserter(parts), json_text);
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  if (const auto* object = value.if_object()) {
    for (const auto& [key, member] : *object) parts.push_back(boost::json::serialize(key) + ':' + json_text(member));
    return fmt::format("{{{}}}", fmt::join(parts, ","));
  }
  return boost::json::serialize(value);
}

/// printable() writes JSON's own escapes, so the value stays the same.
std::string json_line(const boost::json::object& object) { return printable(json_text(object)) + '\n'; }

}  // namespace

void choose_json_output() { output_state().json = true; }
bool is_json_output() { return output_state().json; }

Verdict print_report(const Report& report) {
  return write_result(is_json_output() ? json_line(report.json) : printable_lines(report.text));
}

Verdict print_raw(std::string_view bytes) {
  return write_result(isatty(STDOUT_FILENO) == 1 ? printable_lines(bytes) : std::string(bytes));
}

void print_failure(const Error& error) {
  print_progress("crosscheck: " + error.detail);
  if (!is_json_output()) return;
  std::string code = words(static_cast<v1::Code>(error.code));
  std::ranges::replace(code, ' ', '_');
  const boost::json::object cause{{"code", code}, {"message", error.detail}};
  std::ignore = write_result(json_line({{"error", cause}}));
}

void print_progress(std::string_view line) { write_stream(stderr, printable(line) + '\n'); }

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], printable(row[column]).size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("{:{}}", printable(row[column]), widths[column] + 2);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string duration_text(std::chrono::milliseconds duration) {
  using std::chrono::round;
  if (duration < std::chrono::minutes(2))
    return counted(std::chrono::ceil<std::chrono::seconds>(duration).count(), "second");
  if (duration < std::chrono::hours(2)) return counted(round<std::chrono::minutes>(duration).count(), "minute");
  if (duration < std::chrono::days(2)) return counted(round<std::chrono::hours>(duration).count(), "hour");
  return counted(round<std::chrono::days>(duration).count(), "day");
}

}  // namespace crosscheck::cli
