#pragma once

#include <chrono>
#include <stop_token>

namespace crosscheck::cli {

/// From this call on, SIGINT, SIGTERM and SIGHUP request a stop on this token instead of ending the process.
std::stop_token stop_on_signals();
/// Lets those signals end the process again.
void end_on_signals();

/// Returns true as soon as a stop is requested, or false once `limit` has passed.
bool wait_for_stop(const std::stop_token& stop, std::chrono::milliseconds limit);

}  // namespace crosscheck::cli
