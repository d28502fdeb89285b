#pragma once

#include <set>
#include <shared_mutex>

#include "node/config.h"
#include "node/index/archive.h"
#include "node/index/change_log.h"

namespace crosscheck::node::index {

/// What the Reader service answers from. It only ever reads the store, on threads of low priority, so no block waits
/// for it. The graph is read from the state at each start, and so is right whatever befell the store or the last run.
/// Safe on any thread.
class Index {
 public:
  /// Only the follower's thread changes this.
  struct Contents {
    Graph graph;
    ChangeLog changes;
    Height height;
    uint64_t voting_cycle = 0;
    bool loading = true;
    /// How often votes or stakes have changed, in all and as far as the model has seen.
    uint64_t model_inputs = 0;
    uint64_t model_inputs_seen = 0;
  };

  /// The index stands still while this lives, so keep it briefly, and only one on a thread.
  class View {
   public:
    const Contents* operator->() const { return contents_; }
    v1::IndexStatus status() const;

   private:
    friend Index;
    explicit View(const Index& index) : lock_(index.mutex_), contents_(&index.contents_), store_(index.store_) {}

    std::shared_lock<std::shared_mutex> lock_;
    const Contents* contents_;
    const Store* store_;
  };

  /// It returns before the state is read. `on_change` hears of each new height or revision, and `on_fault` of a fault
  /// in the store, on the index's threads.
  Index(const std::filesystem::path& folder, const IndexConfig& config, Store& store, std::function<void()> on_change,
        const TaskQueue::OnException& on_fault);
  ~Index() { stop(); }

  void stop();
  /// The store has a new block. This takes no time.
  void wake();
  /// Looks again at whether these items' documents are held. When it returns, those that are not are in no answer, and
  /// their words are in none of the index's files.
  void purge(std::span<const ItemId> items);

  View view() const;
  Store& store() const { return *store_; }
  Archive& archive() { return archive_; }

 private:
  std::unique_lock<std::shared_mutex> lock_for_change();
  void load();
  void list_shown_items();
  void tick();
  void follow();
  void add_next_blocks();
  void add_block(Height height, std::span<const v1::FinalTransaction> transactions, const Snapshot& latest);
  void cast_votes(std::span<const v1::FinalTransaction> transactions, const Snapshot& latest);
  void look_for_documents(std::span<const uint32_t> items);
  void start_refit();
  void finish_refit(Result<ProvisionalModel> model, uint64_t inputs, std::chrono::nanoseconds cost);

  IndexConfig config_;
  Store* store_;
  std::function<void()> on_change_;
  std::stop_source stop_;
  std::atomic<bool> is_woken_ = false;

  /// A writer holds this while it waits, so that a stream of readers cannot keep it out.
  mutable std::mutex turnstile_;
  mutable std::shared_mutex mutex_;
  Contents contents_;

  /// These belong to the follower's thread.
  std::set<uint32_t> undocumented_;
  uint32_t next_undocumented_ = 0;
  /// A fit that began before the graph was last read numbers its voters differently.
  uint64_t inputs_at_load_ = 0;
  TaskQueue::Clock::time_point next_refit_;
  Pacer pacer_;

  TaskQueue follower_;
  TaskQueue fitter_;
  Archive archive_;
};

}  // namespace crosscheck::node::index
