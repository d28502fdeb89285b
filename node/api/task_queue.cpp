#include "node/api/task_queue.h"

namespace crosscheck::node {

TaskQueue::TaskQueue(size_t threads, OnException on_exception) : on_exception_(std::move(on_exception)) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this] {
      while (Task task = next_task()) {
        try {
          task();
        } catch (const std::exception& exception) {
          on_exception_(exception);
        }
      }
    });
  }
}

void TaskQueue::post(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    if (stopped_) return;
    ready_.push_back(std::move(task));
  }
  changed_.notify_one();
}

TaskQueue::Timer TaskQueue::post_after(std::chrono::milliseconds delay, Task task) {
  const std::scoped_lock lock(mutex_);
  const Timer timer{Clock::now() + delay, ++timers_made_};
  if (!stopped_) timers_.emplace(timer, std::move(task));
  changed_.notify_one();
  return timer;
}

void TaskQueue::cancel(const Timer& timer) {
  const std::scoped_lock lock(mutex_);
  timers_.erase(timer);
}

void TaskQueue::stop() {
  // Destroyed last, outside the lock, since a task's destructor may post.
  std::deque<Task> never_run;
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    never_run.swap(ready_);
    timers_.clear();
  }
  changed_.notify_all();
  threads_.clear();
}

TaskQueue::Task TaskQueue::next_task() {
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    // A timer that is due joins the back of the queue, so that neither kind of task can starve the other.
    while (!timers_.empty() && timers_.begin()->first.first <= Clock::now()) {
      ready_.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
    }
    if (!ready_.empty()) {
      Task task = std::move(ready_.front());
      ready_.pop_front();
      return task;
    }
    if (timers_.empty()) {
      changed_.wait(lock);
    } else {
      // A copy, since the timer may be cancelled during the wait.
      const Clock::time_point due = timers_.begin()->first.first;
      changed_.wait_until(lock, due);
    }
  }
  return {};
}

}  // namespace crosscheck::node
