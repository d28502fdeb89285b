#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "core/error.h"

namespace crosscheck::cli {

struct ProcessFiles {
  /// Appended to. The two may be one file.
  std::filesystem::path output;
  std::filesystem::path errors;
  std::filesystem::path input = "/dev/null";
};

/// A child process that cannot be left behind: the kernel kills it if the thread that started it ends.
class Process {
 public:
  /// `command` begins with the program's path.
  static Result<std::unique_ptr<Process>> start(std::vector<std::string> command, const ProcessFiles& files);

  /// Asks it to stop, and kills it if that takes over ten seconds.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  /// Does nothing once it has ended.
  void signal(int number);
  /// Its exit status, or 128 plus the signal that ended it. Nothing if it still runs after `limit`.
  std::optional<int> wait(std::chrono::milliseconds limit = {});

 private:
  explicit Process(pid_t id) : id_(id) {}

  pid_t id_;
  std::optional<int> status_;
};

}  // namespace crosscheck::cli
