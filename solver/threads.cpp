#include "solver/threads.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace crosscheck::solver {

void with_threads(uint32_t threads, const std::function<void()>& work) {
  const auto cores = static_cast<uint32_t>(tbb::info::default_concurrency());
  tbb::task_arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores))).execute(work);
}

}  // namespace crosscheck::solver
