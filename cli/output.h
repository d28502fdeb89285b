#pragma once

#include <boost/json/value.hpp>

#include <chrono>
#include <vector>

#include "core/error.h"

/// All that the program prints. Nothing that passes through here can send a control code to a terminal.
namespace crosscheck::cli {

/// A command's result in both its forms.
struct Report {
  /// Amounts go in as Amount::text().
  boost::json::object json;
  /// Line breaks are kept, so put users' text through printable(), or in a table.
  std::string text;
  int exit_status = 0;
};

void choose_json_output();
bool is_json_output();

/// Prints the result on standard output. Only the first counts, so a command that runs until it is stopped can print
/// its report early and return an empty one. Fails if the output cannot be written.
Verdict print_report(const Report& report);
/// Takes the report's place. A pipe or file gets the exact bytes; a terminal gets them as printable() has them.
Verdict print_raw(std::string_view bytes);
/// One line on standard error. With --json, {"error": {"code", "message"}} also takes the report's place.
void print_failure(const Error& error);

void print_progress(std::string_view line);

/// One line on standard error.
template <class... Arguments>
void progress(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  print_progress(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Lines of aligned columns. The cells may hold users' text.
std::string table(const std::vector<std::vector<std::string>>& rows);

/// "1 vote", "1,200 votes".
std::string counted(uint64_t count, std::string_view noun);
/// Rounded, such as "40 seconds" or "3 days".
std::string duration_text(std::chrono::milliseconds duration);

}  // namespace crosscheck::cli
