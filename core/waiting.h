#pragma once

#include <chrono>
#include <condition_variable>
#include <stop_token>

namespace crosscheck {

/// Returns true as soon as a stop is requested, or false once `limit` has passed.
inline bool wait_for_stop(const std::stop_token& stop, std::chrono::milliseconds limit) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, limit, [] { return false; });
  return stop.stop_requested();
}

}  // namespace crosscheck
