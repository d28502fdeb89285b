#include "cli/command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <charconv>
#include <map>

#include "cli/outline.h"

namespace crosscheck::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

/// The innermost command that the arguments name, and the words that call it.
std::pair<CLI::App*, std::string> chosen_command(CLI::App& root) {
  CLI::App* command = &root;
  std::string words = root.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    words += " " + command->get_name();
  }
  return {command, words};
}

void describe_command(CLI::App& app, std::string example) {
  app.add_flag("--json")->description("Print the result as one JSON object");
  for (size_t at = 0; (at = example.find('\n', at)) != std::string::npos; ++at) example.insert(at + 1, "  ");
  app.footer("Example:\n  " + example);
}

int fail_usage(CLI::App& root, std::string_view cause) {
  print_failure({Code::malformed, fmt::format("{}; see `{} --help`", cause, chosen_command(root).second)});
  return usage_status;
}

int run_action(const std::function<Result<Report>()>& action) {
  try {
    const Result<Report> report = action();
    const Verdict printed = report ? print_report(*report) : std::unexpected(report.error());
    if (printed) return report->exit_status;
    print_failure(printed.error());
  } catch (const std::exception& fault) {
    print_failure({Code::file_error, fault.what()});
  }
  return failure_status;
}

}  // namespace

Option& Option::required() {
  option_->required()->default_str("");
  return *this;
}

Option& Option::value_name(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Option& Option::one_of(const std::vector<std::string>& choices) {
  option_->type_name(fmt::format("{}", fmt::join(choices, "|")))->check([choices](const std::string& value) {
    if (std::ranges::find(choices, value) != choices.end()) return std::string();
    return fmt::format("{:?} is not one of {}", value, fmt::join(choices, ", "));
  });
  return *this;
}

Option& Option::environment(const std::string& variable) {
  option_->envname(variable);
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::hidden() {
  option_->group("");
  return *this;
}

struct Command::Program {
  std::vector<std::shared_ptr<void>> options;
  std::map<const CLI::App*, std::function<Result<Report>()>> actions;
  std::map<const CLI::App*, std::string> examples;
};

Command Command::add(const CommandHelp& help) {
  app_->require_subcommand(0, 1);
  CLI::App& app = *app_->add_subcommand(help.name, help.summary)->group(heading_);
  describe_command(app, help.example);
  program_->examples[&app] = help.example;
  return {*program_, app};
}

Command Command::under(std::string heading) const {
  Command command = *this;
  command.heading_ = std::move(heading);
  return command;
}

void Command::hold(std::shared_ptr<void> options) { program_->options.push_back(std::move(options)); }

Option Command::option(const std::string& name, std::string& value, const std::string& help) {
  return Option(app_->add_option(name, value, help)->default_str(value));
}

Option Command::option(const std::string& name, std::filesystem::path& value, const std::string& help) {
  const auto store = [&value](const std::string& text) { value = text; };
  const auto check = [](const std::string& text) { return text.empty() ? "the path is empty" : ""; };
  return Option(
      app_->add_option_function<std::string>(name, store, help)->check(check)->type_name("PATH")->default_str(value));
}

Option Command::option(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  return Option(app_->add_option(name, values, help));
}

Option Command::flag(const std::string& name, bool& value, const std::string& help) {
  return Option(app_->add_flag(name, value, help));
}

// CLI11's own reading takes "010" for eight and wraps "-1" round.
Option Command::whole_number(const std::string& name, const std::string& help, uint64_t least, uint64_t most,
                             uint64_t initial, std::function<void(uint64_t)> store) {
  const auto read = [=, store = std::move(store)](const std::string& text) {
    uint64_t number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (fault != std::errc() || end != text.data() + text.size() || number < least || number > most) {
      const std::string bound = most == UINT64_MAX ? "up" : fmt::format("to {}", most);
      throw CLI::ValidationError(name, fmt::format("{:?} is not a whole number from {} {}", text, least, bound));
    }
    store(number);
  };
  return Option(app_->add_option_function<std::string>(name, read, help)
                    ->type_name("N")
                    ->default_str(initial == 0 ? "" : std::to_string(initial)));
}

void Command::run(std::function<Result<Report>()> action) { program_->actions[app_] = std::move(action); }

CommandOutline Command::outline() const {
  CommandOutline outline{
      app_->get_name(), {app_->get_name(), app_->get_description(), program_->examples[app_]}, app_->get_group()};
  for (const CLI::App* outer = app_->get_parent(); outer != nullptr; outer = outer->get_parent()) {
    outline.path.insert(0, outer->get_name() + ' ');
  }
  for (const CLI::Option* option : app_->get_options()) {
    const std::string name = option->get_name();
    if (option->get_group().empty() || name == "--help" || name == "--json") continue;
    outline.options.push_back({name, option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
                               option->get_description(), option->get_default_str(), option->get_envname(),
                               option->get_required()});
  }
  for (CLI::App* inner : app_->get_subcommands([](const CLI::App* /*any*/) { return true; })) {
    outline.commands.push_back(Command(*program_, *inner).outline());
  }
  return outline;
}

int run_program(std::span<const char* const> arguments, const std::function<void(Command)>& declare) {
  // Known before parsing, so that a usage error comes in the form that was asked for.
  if (std::ranges::any_of(arguments, [](std::string_view word) { return word == "--json"; })) choose_json_output();

  CLI::App root("Crosscheck: a bias-resistant news network on its own blockchain", "crosscheck");
  root.get_formatter()->column_width(34);
  root.set_version_flag("--version", "crosscheck " CROSSCHECK_VERSION);
  describe_command(root, "crosscheck demo\ncrosscheck vote --help");
  Command::Program program;
  declare(Command(program, root));
  try {
    root.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& fault) {
    return fail_usage(root, fault.what());
  }
  const auto action = program.actions.find(chosen_command(root).first);
  if (action != program.actions.end()) return run_action(action->second);
  if (arguments.size() > 1) return fail_usage(root, "a command is missing");
  return root.exit(CLI::CallForHelp());
}

}  // namespace crosscheck::cli
