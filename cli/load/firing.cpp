#include "cli/load/firing.h"

#include <algorithm>
#include <mutex>
#include <thread>

namespace crosscheck::cli {

void LoadTally::add_batch(std::span<const Result<client::Final>> fates, std::chrono::duration<double> waited) {
  uint64_t successes = 0;
  for (const auto& fate : fates) {
    if (fate) {
      ++successes;
    } else if (lost_++ == 0) {
      first_loss_ = fate.error().detail;
    }
  }
  succeeded_ += successes;
  if (successes > 0) waits_ms_.emplace_back(waited.count() * 1000, successes);
}

double LoadTally::latency_ms(double share) const {
  auto waits_ms = waits_ms_;
  std::ranges::sort(waits_ms);
  uint64_t quicker = 0;
  for (const auto& [wait_ms, successes] : waits_ms) {
    quicker += successes;
    if (static_cast<double>(quicker) >= share * static_cast<double>(succeeded_)) return wait_ms;
  }
  return 0;
}

void fire(std::span<const std::unique_ptr<client::NodeApi>> nodes, std::span<v1::SubmitRequest> batches,
          const FiringLimits& limits, LoadTally& tally) {
  using Clock = std::chrono::steady_clock;
  std::mutex mutex;
  size_t next = 0;
  Height height;
  const auto began = Clock::now();

  const auto run_lane = [&](client::NodeApi& node) {
    std::unique_lock lock(mutex);
    while (next < batches.size() && Clock::now() - began < limits.time && height < limits.last_height) {
      v1::SubmitRequest& batch = batches[next++];
      lock.unlock();
      const auto sent = Clock::now();
      const auto fates = client::deliver(node, std::move(batch), {.limit = std::chrono::seconds(20)});
      const auto waited = Clock::now() - sent;
      lock.lock();
      tally.add_batch(fates, waited);
      const auto success = std::ranges::find_if(fates, [](const auto& fate) { return fate.has_value(); });
      if (success == fates.end()) return;
      height = std::max(height, (*success)->height);
    }
  };
  std::vector<std::jthread> lanes;
  lanes.reserve(limits.lanes);
  for (size_t lane = 0; lane < limits.lanes; ++lane)
    lanes.emplace_back(run_lane, std::ref(*nodes[lane % nodes.size()]));
  lanes.clear();
  tally.add_time(Clock::now() - began);
}

}  // namespace crosscheck::cli
