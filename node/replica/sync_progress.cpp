#include "node/replica/sync_progress.h"

#include <spdlog/spdlog.h>

#include "core/progress_text.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time sync_line_interval{2000};

double seconds_in(p2p::Time time) { return std::chrono::duration<double>(time).count(); }

std::string rough_duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  if (seconds < 2 * minute) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  return seconds < 2 * hour ? fmt::format("{:.0f} min", seconds / minute) : fmt::format("{:.0f} h", seconds / hour);
}

}  // namespace

void SyncProgress::reached(Height height, std::optional<Height> goal, p2p::Time now) {
  if (!start_) {
    if (goal) start_ = last_line_ = {height, now};
    return;
  }
  const uint64_t done = height.value - start_->height.value;
  if (!goal) {
    if (last_line_.height != start_->height) {
      spdlog::info("syncing {}: block {}, after {}", progress_text(done, done), height.value,
                   rough_duration(seconds_in(now - start_->time)));
    }
    start_.reset();
  } else if (now >= last_line_.time + sync_line_interval) {
    const uint64_t left = goal->value - height.value;
    const double blocks_per_second =
        static_cast<double>(height.value - last_line_.height.value) / seconds_in(now - last_line_.time);
    spdlog::info("syncing {}: block {} of {}, about {} left", progress_text(done, done + left), height.value,
                 goal->value, rough_duration(static_cast<double>(left) / blocks_per_second));
    last_line_ = {height, now};
  }
}

}  // namespace crosscheck::node
