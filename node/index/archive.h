#pragma once

#include "node/api/task_queue.h"
#include "node/index/activity_log.h"
#include "node/index/priority.h"
#include "node/index/search_index.h"

namespace crosscheck::node::index {

/// The index's two files, and the thread that writes them in the machine's spare time. A file that fails is made again;
/// the node carries on. Safe on any thread.
class Archive {
 public:
  /// `ask_for_items` should lead to a call of set_items().
  Archive(const std::filesystem::path& folder, Store& store, std::function<void()> ask_for_items,
          TaskQueue::OnException on_fault);

  void stop() { thread_.stop(); }
  /// The store has a new block.
  void wake();
  /// All the items that are shown, earliest first.
  void set_items(std::vector<ItemId> items);
  void add_items(std::vector<ItemId> items);
  /// As SearchIndex::erase_purged(), on the caller's thread.
  void erase_purged(std::span<const ItemId> items);

  Height activity_height() const { return activity_.height(); }
  uint64_t unsearchable_items() const { return unsearchable_; }

  /// Each gives what `use` gives, unless the file fails.
  template <class Use>
  auto with_search(Use use) {
    return guarded(search_health_, [&] { return use(search_); });
  }
  template <class Use>
  auto with_activity(Use use) {
    return guarded(activity_health_, [&] { return use(activity_); });
  }

 private:
  struct Health {
    std::atomic<bool> failed = false;
    /// So that a full disk is not tried without pause.
    TaskQueue::Clock::time_point next_mending;

    bool is_due_for_mending();
  };

  template <class Work>
  auto guarded(Health& health, Work work) -> Result<decltype(work())> {
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        return {};
      } else {
        return work();
      }
    } catch (const FileFault& fault) {
      return note_fault(health, fault);
    }
  }

  std::unexpected<Error> note_fault(Health& health, const FileFault& fault);
  void step();

  SearchIndex search_;
  ActivityLog activity_;
  std::function<void()> ask_for_items_;
  Health search_health_;
  Health activity_health_;
  std::atomic<bool> is_woken_ = false;
  /// Those in `unsearched_`, and those on their way there.
  std::atomic<uint64_t> unsearchable_ = 0;
  std::deque<ItemId> unsearched_;
  Pacer pacer_;
  TaskQueue thread_;
};

}  // namespace crosscheck::node::index
