#pragma once

#include "cli/output.h"
#include "cli/stop_signal.h"
#include "node/repair/repair.h"

namespace crosscheck::cli {

/// Prints a line each second, and gives up on Ctrl-C.
inline node::RepairProgress repair_progress() {
  using Clock = std::chrono::steady_clock;
  return [stop = stop_on_signals(), due = Clock::now()](std::string_view activity) mutable {
    if (stop.stop_requested()) throw std::runtime_error("stopped; nothing was changed");
    if (Clock::now() < due) return;
    due = Clock::now() + std::chrono::seconds(1);
    print_progress(activity);
  };
}

}  // namespace crosscheck::cli
