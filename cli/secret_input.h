#pragma once

#include <filesystem>

#include "core/error.h"

/// Secrets come from a file, a pipe or the terminal, and never from the command line, which other users can see.
namespace crosscheck::cli {

/// The first line of `file`. If that path is empty, the terminal is asked.
Result<std::string> read_passphrase(std::string_view key_name, const std::filesystem::path& file);
/// The same, but it may not be empty, and the terminal is asked twice.
Result<std::string> read_new_passphrase(std::string_view key_name, const std::filesystem::path& file);
/// All of standard input or, from a terminal, lines until they make a phrase or one is empty.
Result<std::string> read_phrase();

}  // namespace crosscheck::cli
