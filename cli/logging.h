#pragma once

#include <filesystem>

#include "core/error.h"

namespace crosscheck::cli {

class Command;

/// Sends what nodes and services log the way of all progress: to standard error, one printable line each.
void log_as_progress();

/// --log-format, --log-file, --log-mebibytes and --log-files. They belong to the process and not to a home, which a
/// node and its services may share.
struct LogOptions {
  std::string format = "text";
  std::filesystem::path file;
  uint32_t file_mebibytes = 64;
  uint32_t old_files = 4;

  void declare(Command& command);
  /// Before any other thread logs.
  Verdict apply() const;
};

}  // namespace crosscheck::cli
