#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cli/output.h"
#include "core/error.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace crosscheck::cli {

struct CommandOutline;

/// An option or argument that has just been declared.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  /// What the help calls its value, such as "FILE".
  Option& value_name(const std::string& name);
  Option& one_of(const std::vector<std::string>& choices);
  /// The environment variable that stands in for it.
  Option& environment(const std::string& variable);
  Option& excludes(const Option& other);
  Option& hidden();

 private:
  CLI::Option* option_;
};

struct CommandHelp {
  std::string name;
  std::string summary;
  /// One or more whole command lines.
  std::string example;
};

/// A handle on a command while it is being declared. It keeps CLI11, which is slow to compile, in one source file.
///
///     auto command = program.add({"block", "Show a block", "crosscheck block 12"});
///     auto& options = command.keep<BlockOptions>();
///     command.number("height", options.height, "The block's height").required();
///     command.run([&options] { return show_block(options); });
class Command {
 public:
  /// A subcommand. It takes --json and --help.
  Command add(const CommandHelp& help);
  /// A handle whose subcommands the help lists under this heading.
  Command under(std::string heading) const;

  /// A value that lives until the command has run, for options to be read into.
  template <class Options>
  Options& keep() {
    auto options = std::make_shared<Options>();
    hold(options);
    return *options;
  }

  // "--name" declares an option, and "name" an argument. The value that the variable has now is the default.
  Option option(const std::string& name, std::string& value, const std::string& help);
  Option option(const std::string& name, std::filesystem::path& value, const std::string& help);
  /// May be given many times.
  Option option(const std::string& name, std::vector<std::string>& values, const std::string& help);
  Option flag(const std::string& name, bool& value, const std::string& help);

  /// A whole number in decimal digits, from `least` to `most`.
  template <std::unsigned_integral Number>
  Option number(const std::string& name, Number& value, const std::string& help, uint64_t least = 0,
                uint64_t most = std::numeric_limits<Number>::max()) {
    return whole_number(name, help, least, most, value, [&value](uint64_t read) { value = static_cast<Number>(read); });
  }
  template <std::unsigned_integral Number>
  Option number(const std::string& name, std::optional<Number>& value, const std::string& help, uint64_t least = 0,
                uint64_t most = std::numeric_limits<Number>::max()) {
    return whole_number(name, help, least, most, 0, [&value](uint64_t read) { value = static_cast<Number>(read); });
  }

  /// What the command does. Its report or its error is printed for it.
  void run(std::function<Result<Report>()> action);

  /// This command with all that has been declared below it.
  CommandOutline outline() const;

 private:
  friend int run_program(std::span<const char* const> arguments, const std::function<void(Command)>& declare);
  struct Program;

  Command(Program& program, CLI::App& app) : program_(&program), app_(&app) {}
  void hold(std::shared_ptr<void> options);
  Option whole_number(const std::string& name, const std::string& help, uint64_t least, uint64_t most, uint64_t initial,
                      std::function<void(uint64_t)> store);

  Program* program_;
  CLI::App* app_;
  std::string heading_ = "Commands";
};

/// Runs the command that `arguments` name, and gives the exit status: 0, 1 for a failure, or 2 for wrong usage.
int run_program(std::span<const char* const> arguments, const std::function<void(Command)>& declare);

}  // namespace crosscheck::cli
