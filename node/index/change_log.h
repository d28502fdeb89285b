#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <set>

namespace crosscheck::node::index {

/// Which items the latest revisions touched.
class ChangeLog {
 public:
  static constexpr size_t capacity = 1024;

  uint64_t revision() const { return revision_; }

  void touch(uint32_t item) {
    entries_.emplace_back(++revision_, item);
    if (entries_.size() <= capacity) return;
    complete_from_ = entries_.front().first;
    entries_.pop_front();
  }

  void touch_everything() {
    entries_.clear();
    complete_from_ = ++revision_;
  }

  /// Nothing if the log cannot tell.
  std::optional<std::set<uint32_t>> since(uint64_t revision) const {
    if (revision < complete_from_ || revision > revision_) return std::nullopt;
    std::set<uint32_t> items;
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->first > revision; ++entry) {
      items.insert(entry->second);
    }
    return items;
  }

 private:
  /// It starts from the clock, so that a page that was open before a restart holds none of this run's revisions.
  uint64_t revision_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  uint64_t complete_from_ = revision_;
  std::deque<std::pair<uint64_t, uint32_t>> entries_;
};

}  // namespace crosscheck::node::index
