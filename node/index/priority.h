#pragma once

#include <unistd.h>

#include <tuple>

#include "node/api/task_queue.h"
#include "node/runtime/event_loop.h"

namespace crosscheck::node::index {

/// On a busy core these get about a tenth, and a seventieth, of the time that a thread of the chain gets.
enum class Niceness : uint8_t { prompt = 10, idle = 19 };

/// For a queue of one thread, before any other task. On Linux each thread has its own niceness.
inline void lower_priority(TaskQueue& queue, const char* name, Niceness niceness) {
  queue.post([name, niceness] {
    name_this_thread(name);
    // Nobody needs leave to be nicer.
    std::ignore = nice(static_cast<int>(niceness));
  });
}

}  // namespace crosscheck::node::index
