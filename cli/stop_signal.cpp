#include "cli/stop_signal.h"

#include <semaphore.h>

#include <csignal>
#include <thread>

namespace crosscheck::cli {
namespace {

/// Posting to a semaphore is one of the few things that a signal handler may do.
sem_t stop_signalled;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

std::stop_token watch_stop_signals() {
  sem_init(&stop_signalled, 0, 0);
  std::stop_source source;
  std::thread([source]() mutable {
    while (sem_wait(&stop_signalled) != 0) continue;
    source.request_stop();
  }).detach();
  return source.get_token();
}

void handle_stop_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup, a closed terminal is no reason to stop.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

}  // namespace

std::stop_token stop_on_signals() {
  static const std::stop_token stop = watch_stop_signals();
  handle_stop_signals([](int) { sem_post(&stop_signalled); });
  return stop;
}

void end_on_signals() { handle_stop_signals(SIG_DFL); }

}  // namespace crosscheck::cli
