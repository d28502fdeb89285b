#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace crosscheck::node {

/// Threads that start tasks in the order they were posted. Posting never waits for a task. Safe on any thread.
class TaskQueue {
 public:
  using Task = std::move_only_function<void()>;
  using Clock = std::chrono::steady_clock;
  using Timer = std::pair<Clock::time_point, uint64_t>;
  using OnException = std::function<void(const std::exception&)>;

  TaskQueue(size_t threads, OnException on_exception);
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue() { stop(); }

  void post(Task task);
  Timer post_after(std::chrono::milliseconds delay, Task task);
  void cancel(const Timer& timer);

  /// Waits for the running tasks. Those that are queued, or are posted later, are destroyed without being run.
  void stop();

 private:
  /// Empty once stopped.
  Task next_task();

  OnException on_exception_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> ready_;
  std::map<Timer, Task> timers_;
  uint64_t timers_made_ = 0;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace crosscheck::node
