#pragma once

#include <chrono>

#include "core/error.h"

namespace crosscheck::node {

/// How long ago a block was made, by this machine's clock.
inline std::chrono::milliseconds age_of_block(int64_t time_ms) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now) - std::chrono::milliseconds(time_ms);
}

/// Whether a node's answers are current.
inline Verdict check_ready(bool catching_up, uint64_t height, int64_t block_time_ms, uint32_t block_interval_ms) {
  if (catching_up) return reject(Code::unavailable, "it is catching up, at block {}", height);
  if (height == 0) return reject(Code::unavailable, "it has no block yet: it needs peers, and a quorum of producers");
  const auto age = age_of_block(block_time_ms);
  if (age <= std::chrono::seconds(10) + 10 * std::chrono::milliseconds(block_interval_ms)) return {};
  return reject(Code::unavailable, "its latest block is {} s old: check its peers, its clock and the producers",
                age.count() / 1000);
}

}  // namespace crosscheck::node
