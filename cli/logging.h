#pragma once

namespace crosscheck::cli {

/// Sends what nodes and services log the way of all progress: to standard error, one printable line each.
void log_as_progress();

}  // namespace crosscheck::cli
