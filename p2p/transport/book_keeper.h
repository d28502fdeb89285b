#pragma once

#include <filesystem>
#include <future>

#include "p2p/overlay.h"

namespace crosscheck::p2p {

/// Keeps an overlay's address book in a file. The node can do without one, so a fault is only logged.
class BookKeeper {
 public:
  /// With an empty path it does nothing.
  explicit BookKeeper(std::filesystem::path file) : file_(std::move(file)) {}

  void load(Overlay& overlay, Time now);
  /// Writes a changed book once a second at most, on another thread.
  void tend(const Overlay& overlay, Time now);
  /// Returns once the book is written.
  void finish(const Overlay& overlay, Time now);

 private:
  void collect_write();
  void start_write(Bytes book);

  std::filesystem::path file_;
  Bytes written_;
  Time next_look_{0};
  std::future<Verdict> write_;
  bool is_failing_ = false;
};

}  // namespace crosscheck::p2p
