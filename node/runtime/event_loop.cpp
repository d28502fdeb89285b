#include "node/runtime/event_loop.h"

#include <pthread.h>

namespace crosscheck::node {

void name_this_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.c_str()); }

void EventLoop::start(std::string name, Advance advance, Failed failed) {
  thread_ = std::jthread([this, name = std::move(name), advance = std::move(advance), failed = std::move(failed)] {
    name_this_thread(name);
    try {
      run(advance);
    } catch (const std::exception& failure) {
      failed(failure);
    }
  });
}

void EventLoop::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  posted_.notify_one();
  thread_ = {};
}

void EventLoop::post(Priority priority, Task task) {
  {
    const std::scoped_lock lock(mutex_);
    (priority == Priority::urgent ? urgent_ : bulk_).push_back(std::move(task));
  }
  posted_.notify_one();
}

void EventLoop::run(const Advance& advance) {
  while (const auto tasks = take(advance())) {
    for (const Task& task : *tasks) task();
  }
}

std::optional<std::deque<EventLoop::Task>> EventLoop::take(p2p::Time due) {
  // A few bulk tasks go with every turn, so neither kind can starve the other.
  constexpr int bulk_tasks_per_turn = 8;
  std::unique_lock lock(mutex_);
  posted_.wait_until(lock, std::chrono::steady_clock::time_point(due),
                     [this] { return stopped_ || !urgent_.empty() || !bulk_.empty(); });
  if (stopped_) return std::nullopt;
  std::deque<Task> tasks;
  tasks.swap(urgent_);
  for (int taken = 0; taken < bulk_tasks_per_turn && !bulk_.empty(); ++taken) {
    tasks.push_back(std::move(bulk_.front()));
    bulk_.pop_front();
  }
  return tasks;
}

}  // namespace crosscheck::node
