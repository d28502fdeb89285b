#pragma once

#include <cstdint>
#include <functional>

namespace crosscheck::solver {

/// Runs `work`, whose parallel loops get at most this many threads. 0 gives them every core.
void with_threads(uint32_t threads, const std::function<void()>& work);

}  // namespace crosscheck::solver
