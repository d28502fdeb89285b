#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "node/replica/environment.h"

namespace crosscheck::node {

class SystemClock final : public Clock {
 public:
  p2p::Time steady() const override { return since_epoch<std::chrono::steady_clock>(); }
  int64_t wall_ms() const override { return since_epoch<std::chrono::system_clock>().count(); }

 private:
  template <class Source>
  static p2p::Time since_epoch() {
    return std::chrono::duration_cast<p2p::Time>(Source::now().time_since_epoch());
  }
};

/// A thread that runs posted tasks, urgent ones first. Whoever posts keeps the queue bounded.
class EventLoop {
 public:
  using Task = std::function<void()>;
  /// Runs after each few tasks, and at the SystemClock::steady() time that it last returned.
  using Advance = std::function<p2p::Time()>;
  /// Hears of the exception that ended the loop.
  using Failed = std::function<void(const std::exception&)>;

  enum class Priority : uint8_t { urgent, bulk };

  EventLoop() = default;
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop() { stop(); }

  void start(std::string name, Advance advance, Failed failed);
  /// Waits for the tasks in hand. The rest never run.
  void stop();
  void post(Priority priority, Task task);

 private:
  void run(const Advance& advance);
  /// Nothing once stopped.
  std::optional<std::deque<Task>> take(p2p::Time due);

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> urgent_;
  std::deque<Task> bulk_;
  bool stopped_ = false;
  std::jthread thread_;
};

/// As `top` and debuggers show it: 15 characters at most.
void name_this_thread(const std::string& name);

}  // namespace crosscheck::node
