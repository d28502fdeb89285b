#include <boost/algorithm/string/replace.hpp>

#include <ranges>

#include "cli/outline.h"

namespace crosscheck::cli {
namespace {

using boost::algorithm::replace_all_copy;

struct Suggestion {
  std::string word;
  std::string help;
};

std::vector<Suggestion> choices_of(const OptionOutline& option) {
  std::vector<Suggestion> choices;
  if (!option.value_name.contains('|')) return choices;
  for (const auto word : std::views::split(option.value_name, '|')) choices.push_back({{word.begin(), word.end()}, ""});
  return choices;
}

/// What may come next, by the command so far. After an option that takes a value, the key is "COMMAND --option".
/// An empty list there leaves the shell to offer files.
using Suggestions = std::map<std::string, std::vector<Suggestion>>;

void gather_suggestions(const CommandOutline& command, Suggestions& all) {
  std::vector<Suggestion>& next = all[command.path];
  for (const CommandOutline& inner : command.commands) {
    next.push_back({inner.help.name, inner.help.summary});
    gather_suggestions(inner, all);
  }
  for (const OptionOutline& option : command.options) {
    if (option.is_argument()) {
      std::ranges::move(choices_of(option), std::back_inserter(next));
      continue;
    }
    next.push_back({option.name, option.help});
    if (!option.value_name.empty()) all[command.path + ' ' + option.name] = choices_of(option);
  }
  next.push_back({"--json", "Print the result as one JSON object"});
  next.push_back({"--help", "Show the options and an example"});
}

/// One word, in all three shells.
std::string shell_quoted(const std::string& text) { return "'" + replace_all_copy(text, "'", "'\"'\"'") + "'"; }

// Each script has a function that prints the suggestions for a key, and fails for a key that it does not know.
constexpr std::string_view bash_script = R"(_crosscheck_next() {{
  case $1 in
{}  *) return 1 ;;
  esac
}}
_crosscheck() {{
  local called=crosscheck word next
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if [[ $word != -* ]] && _crosscheck_next "$called $word" >/dev/null; then called+=" $word"; fi
  done
  next=$(_crosscheck_next "$called ${{COMP_WORDS[COMP_CWORD-1]}}" || _crosscheck_next "$called")
  mapfile -t COMPREPLY < <(compgen -W "$next" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -F _crosscheck crosscheck
)";

constexpr std::string_view zsh_script = R"(#compdef crosscheck
_crosscheck_next() {{
  case $1 in
{}  *) return 1 ;;
  esac
}}
_crosscheck() {{
  local called=crosscheck word next
  for word in "${{(@)words[2,CURRENT-1]}}"; do
    if [[ $word != -* ]] && _crosscheck_next "$called $word" >/dev/null; then called+=" $word"; fi
  done
  next=$(_crosscheck_next "$called $words[CURRENT-1]" || _crosscheck_next "$called")
  local -a described=(${{(f)next}})
  _describe crosscheck described || _files
}}
if [[ $funcstack[1] == _crosscheck ]]; then _crosscheck; else compdef _crosscheck crosscheck; fi
)";

constexpr std::string_view fish_script = R"(function __crosscheck_next
  switch $argv[1]
{}  case '*'; return 1
  end
end
function __crosscheck
  set -l words (commandline -opc)
  set -l called crosscheck
  for word in $words[2..]
    if not string match -q -- '-*' $word; and __crosscheck_next "$called $word" >/dev/null
      set called "$called $word"
    end
  end
  set -l next (__crosscheck_next "$called $words[-1]"; or __crosscheck_next $called)
  string join \n -- $next
  if not string match -q -r -- '^[^-]' $next; __fish_complete_path (commandline -ct); end
end
complete -c crosscheck -f -a '(__crosscheck)'
)";

}  // namespace

std::string completion_script(const CommandOutline& program, std::string_view shell) {
  Suggestions all;
  gather_suggestions(program, all);
  std::string cases;
  for (const auto& [key, suggestions] : all) {
    std::string printing = suggestions.empty() ? "true" : "printf '%s\\n'";
    for (const auto& [word, help] : suggestions) {
      const bool is_bare = shell == "bash" || help.empty();
      printing += ' ' + shell_quoted(is_bare ? word : fmt::format("{}{}{}", word, shell == "zsh" ? ':' : '\t', help));
    }
    cases += shell == "fish" ? fmt::format("  case {}; {}\n", shell_quoted(key), printing)
                             : fmt::format("  {}) {} ;;\n", shell_quoted(key), printing);
  }
  return fmt::format(fmt::runtime(shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script), cases);
}

}  // namespace crosscheck::cli
