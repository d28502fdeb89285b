#pragma once

#include "cli/command.h"

/// The commands as data, and what is generated from it, so that none of that can fall behind the program.
namespace crosscheck::cli {

struct OptionOutline {
  /// "--name" for an option, and "name" for an argument.
  std::string name;
  /// Such as "FILE", or the choices with '|' between them. Empty for a flag.
  std::string value_name;
  std::string help;
  std::string default_value;
  std::string environment;
  bool required = false;

  bool is_argument() const { return !name.starts_with('-'); }
};

struct CommandOutline {
  /// The words that call it, such as "crosscheck keys new".
  std::string path;
  CommandHelp help;
  std::string heading;
  /// Without --help and --json, which all have.
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> commands;
};

/// `shell` is bash, zsh or fish.
std::string completion_script(const CommandOutline& program, std::string_view shell);
/// In roff, for section 1.
std::string manual_page(const CommandOutline& program);

}  // namespace crosscheck::cli
