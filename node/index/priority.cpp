#include "node/index/priority.h"

#include <unistd.h>

#include <ctime>
#include <tuple>

#include "node/runtime/event_loop.h"

namespace crosscheck::node::index {
namespace {

constexpr size_t large_block_transactions = 100;
constexpr int rest_per_work = 200;
constexpr std::chrono::seconds max_rest{3};

}  // namespace

void lower_priority(TaskQueue& queue, const char* name, Niceness niceness) {
  queue.post([name, niceness] {
    name_this_thread(name);
    // Nobody needs leave to be nicer.
    std::ignore = nice(static_cast<int>(niceness));
  });
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::milliseconds Pacer::rest_left() const {
  return std::chrono::ceil<std::chrono::milliseconds>(rests_until_ - TaskQueue::Clock::now());
}

void Pacer::begin_step() {
  began_ = TaskQueue::Clock::now();
  cpu_time_before_ = thread_cpu_time();
}

void Pacer::end_step() {
  const auto now = TaskQueue::Clock::now();
  const auto worked = thread_cpu_time() - cpu_time_before_;
  const auto waited = now - began_ - worked;
  if (waited < worked / 4 || store_->transaction_ids(store_->height()).size() < large_block_transactions) return;
  rests_until_ = now + std::min<std::chrono::nanoseconds>(worked * rest_per_work, max_rest);
}

}  // namespace crosscheck::node::index
