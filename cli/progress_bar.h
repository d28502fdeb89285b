#pragma once

#include <chrono>
#include <string>

namespace crosscheck::cli {

/// On standard error. A terminal has one line drawn again and again. A file gets a line each second, and the last.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { end_line(); }

  /// Call it as often as you like. With a total of 0 it shows only the label, once.
  void show(std::string_view label, uint64_t done, uint64_t total);

 private:
  void end_line();

  bool on_terminal_;
  bool is_line_open_ = false;
  std::string label_;
  std::string line_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace crosscheck::cli
