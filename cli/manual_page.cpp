#include <boost/algorithm/string/case_conv.hpp>

#include "cli/outline.h"

namespace crosscheck::cli {
namespace {

using boost::algorithm::to_upper_copy;

/// Text that roff prints as it is, so that an example can be pasted.
std::string roff_text(std::string_view text) {
  static const std::map<char, std::string_view> escapes{{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'`', "\\(ga"},
                                                        {'"', "\\(dq"}, {'~', "\\(ti"}, {'\n', "\n\\&"}};
  std::string escaped = "\\&";
  for (const char letter : text) {
    const auto escape = escapes.find(letter);
    escaped += escape == escapes.end() ? std::string_view(&letter, 1) : escape->second;
  }
  return escaped;
}

std::string option_term(const OptionOutline& option) {
  if (option.is_argument()) return fmt::format("\\fI{}\\fR", roff_text(to_upper_copy(option.name)));
  return fmt::format("\\fB{}\\fR \\fI{}\\fR", roff_text(option.name), roff_text(option.value_name));
}

std::string option_entry(const OptionOutline& option) {
  std::string help = option.help + '.';
  if (option.is_argument() && option.value_name.contains('|')) help += fmt::format(" One of {}.", option.value_name);
  if (!option.environment.empty()) help += fmt::format(" ${} stands in for it.", option.environment);
  // A path's default is that of whoever generates the page.
  if (!option.default_value.empty() && !option.default_value.contains('/')) {
    help += fmt::format(" By default {}.", option.default_value);
  }
  return fmt::format(".TP\n{}\n{}\n", option_term(option), roff_text(help));
}

std::string command_section(const CommandOutline& command) {
  std::string usage = roff_text(command.path);
  std::string entries;
  for (const OptionOutline& option : command.options) {
    if (option.required) usage += ' ' + option_term(option);
    if (!option.required && option.is_argument()) usage += fmt::format(" [{}]", option_term(option));
    entries += option_entry(option);
  }
  std::string section = fmt::format(".SS \"{}\"\n{}.\n{}.PP\nExample:\n.RS\n.EX\n{}\n.EE\n.RE\n", usage,
                                    roff_text(command.help.summary), entries, roff_text(command.help.example));
  for (const CommandOutline& inner : command.commands) section += command_section(inner);
  return section;
}

}  // namespace

std::string manual_page(const CommandOutline& program) {
  std::string page = R"(.TH CROSSCHECK 1 "" "crosscheck )" CROSSCHECK_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
crosscheck \- a bias-resistant news network on its own blockchain
.SH SYNOPSIS
\fBcrosscheck\fR \fICOMMAND\fR [\fIOPTION\fR]...
.SH DESCRIPTION
Every command takes \fB\-\-help\fR, and \fB\-\-json\fR to print its result as one JSON object.
Results go to standard output, and progress and failures to standard error.
)";
  std::string heading;
  for (const CommandOutline& command : program.commands) {
    if (std::exchange(heading, command.heading) != command.heading) {
      page += fmt::format(".SH \"{}\"\n", roff_text(to_upper_copy(heading)));
    }
    page += command_section(command);
  }
  return page + R"(.SH "EXIT STATUS"
0 on success, 1 on failure, and 2 on an unknown or missing command or option.
.SH ENVIRONMENT
.TP
\fBCROSSCHECK_MAX_FEE\fR
The most tokens that a command pays for one transaction; by default 0.1.
.SH FILES
.TP
\fI\(ti/.crosscheck\fR
The default home: keys, and a node's settings and data.
)";
}

}  // namespace crosscheck::cli
