#include "cli/commands.h"
#include "cli/outline.h"

namespace crosscheck::cli {
namespace {

/// The text is the program's own, and its tabs matter.
Result<Report> print_generated(const std::string& text) {
  if (!is_json_output()) CROSSCHECK_TRY(print_raw(text));
  return Report{{{"text", text}}};
}

}  // namespace

void add_shell_commands(Command program) {
  auto completion = program.add({"completion", "Print a script that completes commands in your shell",
                                 "crosscheck completion bash > ~/.local/share/bash-completion/completions/crosscheck\n"
                                 "crosscheck completion fish > ~/.config/fish/completions/crosscheck.fish"});
  auto& shell = completion.keep<std::string>();
  completion.option("shell", shell, "Your shell").one_of({"bash", "zsh", "fish"}).required();
  completion.run([program, &shell] { return print_generated(completion_script(program.outline(), shell)); });

  auto manual = program.add({"man", "Print the manual page", "crosscheck man | man -l -"});
  manual.run([program] { return print_generated(manual_page(program.outline())); });
}

}  // namespace crosscheck::cli
