#include "cli/demo/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace crosscheck::cli {
namespace {

constexpr std::chrono::seconds stop_grace{10};
constexpr int cannot_run_status = 127;

bool redirect(int stream, const std::filesystem::path& file, int flags) {
  return dup2(open(file.c_str(), flags, 0666), stream) == stream;
}

/// Runs between fork and exec in a process that had threads, so it makes system calls only.
[[noreturn]] void become_program(pid_t parent, char* const* arguments, const ProcessFiles& files) {
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND;
  // In a group of its own, it does not get the terminal's Ctrl-C, and stops when its owner says.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
      redirect(STDIN_FILENO, files.input, O_RDONLY) && redirect(STDOUT_FILENO, files.output, appending) &&
      redirect(STDERR_FILENO, files.errors, appending)) {
    closefrom(STDERR_FILENO + 1);
    execv(arguments[0], arguments);
  }
  _exit(cannot_run_status);
}

}  // namespace

Result<std::unique_ptr<Process>> Process::start(std::vector<std::string> command, const ProcessFiles& files) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const pid_t parent = getpid();
  const pid_t child = access(arguments[0], X_OK) == 0 ? fork() : -1;
  if (child < 0) {
    return reject(Code::unavailable, "cannot run {}: {}", command.front(), std::generic_category().message(errno));
  }
  if (child == 0) become_program(parent, arguments.data(), files);
  return std::unique_ptr<Process>(new Process(child));
}

Process::~Process() {
  signal(SIGTERM);
  if (wait(stop_grace)) return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) {
  if (!wait()) kill(id_, number);
}

std::optional<int> Process::wait(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!status_) {
    if (int status = 0; waitpid(id_, &status, WNOHANG) != 0) {
      status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
  return status_;
}

}  // namespace crosscheck::cli
