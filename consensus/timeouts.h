#pragma once

#include <chrono>

#include "consensus/statement.h"

namespace crosscheck::consensus {

/// How long a step waits. Each round adds half as much again, so any bounded delay is outlasted in the end. A proposer
/// that has been silent for some blocks is given little time in round 0: a dead producer then barely slows the chain.
inline std::chrono::milliseconds timeout(std::chrono::milliseconds block_interval, Round round, Step step,
                                         bool proposer_silent) {
  using namespace std::chrono_literals;
  const bool proposal = step == Step::propose;
  const auto usual = proposal ? 500ms + 2 * block_interval : 100ms + block_interval / 2;
  return (proposal && proposer_silent ? block_interval / 2 : usual) + usual * round / 2;
}

}  // namespace crosscheck::consensus
