#pragma once

#include "node/api/task_queue.h"
#include "node/store/store.h"

/// How the index keeps out of the chain's way.
namespace crosscheck::node::index {

/// On a busy core these get about a tenth, and a seventieth, of the time that a thread of the chain gets.
enum class Niceness : uint8_t { prompt = 10, idle = 19 };

/// For a queue of one thread, before any other task. On Linux each thread has its own niceness.
void lower_priority(TaskQueue& queue, const char* name, Niceness niceness);

std::chrono::nanoseconds thread_cpu_time();

/// Niceness ranks threads only within one scheduling group, such as a container, and only on one core. So a thread that
/// has had to wait for the processor, while blocks are large, also rests after each step. For one thread.
class Pacer {
 public:
  explicit Pacer(const Store& store) : store_(&store) {}

  /// Not positive once the next step may begin.
  std::chrono::milliseconds rest_left() const;
  void begin_step();
  void end_step();

 private:
  const Store* store_;
  TaskQueue::Clock::time_point began_;
  std::chrono::nanoseconds cpu_time_before_{};
  TaskQueue::Clock::time_point rests_until_;
};

}  // namespace crosscheck::node::index
