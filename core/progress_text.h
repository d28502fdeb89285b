#pragma once

#include <fmt/format.h>

namespace crosscheck {

/// A bar and its percentage. `total` is above 0, and no less than `done`.
inline std::string progress_text(uint64_t done, uint64_t total) {
  constexpr uint64_t width = 30;
  return fmt::format("[{:<{}}] {:3}%", std::string(width * done / total, '#'), width, 100 * done / total);
}

}  // namespace crosscheck
