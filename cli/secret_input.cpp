#include "cli/secret_input.h"

#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "core/byte_order_mark.h"
#include "core/files.h"
#include "core/phrase.h"
#include "core/text.h"

namespace crosscheck::cli {
namespace {

constexpr size_t max_secret_bytes = 4096;

bool has_terminal() { return isatty(STDIN_FILENO) == 1; }

/// Reads a line without showing it. Ctrl-C ends the line and not the process, so that the terminal gets its echo back.
Result<std::string> ask_unseen(std::string_view question) {
  termios normal{};
  tcgetattr(STDIN_FILENO, &normal);
  termios silent = normal;
  silent.c_lflag = (normal.c_lflag | ICANON) & ~tcflag_t{ECHO | ISIG};
  silent.c_cc[VEOL] = normal.c_cc[VINTR];
  tcsetattr(STDIN_FILENO, TCSANOW, &silent);

  std::cerr << question << ": ";
  std::string line(max_secret_bytes, '\0');
  line.resize(std::max<ssize_t>(0, read(STDIN_FILENO, line.data(), line.size())));
  std::cerr << '\n';

  tcsetattr(STDIN_FILENO, TCSANOW, &normal);
  if (!line.ends_with('\n')) return reject(Code::not_allowed, "cancelled, and nothing has changed");
  line.pop_back();
  return line;
}

}  // namespace

Result<std::string> read_passphrase(std::string_view key_name, const std::filesystem::path& file) {
  if (!file.empty()) {
    const auto text = read_file(file, max_secret_bytes);
    CROSSCHECK_TRY(text);
    const std::string_view lines = without_byte_order_mark(*text);
    return std::string(lines.substr(0, lines.find_first_of("\r\n")));
  }
  if (has_terminal()) return ask_unseen(fmt::format("Passphrase for {}", key_name));
  return reject(Code::not_allowed, "key {} is encrypted: give its passphrase with --passphrase-file", key_name);
}

Result<std::string> read_new_passphrase(std::string_view key_name, const std::filesystem::path& file) {
  if (file.empty() && !has_terminal()) {
    return reject(Code::not_allowed, "no terminal to ask for a passphrase: give --passphrase-file or --no-passphrase");
  }
  auto passphrase = read_passphrase(key_name, file);
  CROSSCHECK_TRY(passphrase);
  if (passphrase->empty()) {
    return reject(Code::malformed, "the passphrase is empty: give one, or say --no-passphrase to do without");
  }
  if (!file.empty()) return passphrase;
  const auto again = ask_unseen("Once more");
  CROSSCHECK_TRY(again);
  if (*again != *passphrase) return reject(Code::wrong_secret, "the two passphrases differ: try again");
  return passphrase;
}

Result<std::string> read_phrase() {
  std::string phrase;
  if (!has_terminal()) {
    phrase.resize(max_secret_bytes + 1);
    phrase.resize(std::fread(phrase.data(), 1, phrase.size(), stdin));
    if (phrase.size() > max_secret_bytes) return reject(Code::oversized, "the input is far too long to be a phrase");
    return phrase;
  }
  // One line of a longer phrase can pass for a shorter phrase, so only a full one ends the input by itself.
  constexpr int spaces_in_full_phrase = 23;
  while (true) {
    const auto line = ask_unseen(phrase.empty() ? "Recovery phrase" : "More words, or Enter if that is all");
    CROSSCHECK_TRY(line);
    phrase += *line + ' ';
    if (trim(*line).empty() || std::ranges::count(tidy_phrase(phrase).value_or(""), ' ') == spaces_in_full_phrase) {
      return phrase;
    }
  }
}

}  // namespace crosscheck::cli
