#pragma once

#include "core/waiting.h"

namespace crosscheck::cli {

/// From this call on, SIGINT, SIGTERM and SIGHUP request a stop on this token instead of ending the process.
std::stop_token stop_on_signals();
/// Lets those signals end the process again.
void end_on_signals();

}  // namespace crosscheck::cli
