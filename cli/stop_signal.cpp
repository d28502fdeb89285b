#include "cli/stop_signal.h"

#include <semaphore.h>

#include <condition_variable>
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
  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&stop_signalled); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return source.get_token();
}

}  // namespace

std::stop_token stop_on_signals() {
  static const std::stop_token stop = watch_stop_signals();
  return stop;
}

bool wait_for_stop(const std::stop_token& stop, std::chrono::milliseconds limit) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, limit, [] { return false; });
  return stop.stop_requested();
}

}  // namespace crosscheck::cli
