#include "node/index/archive.h"

#include <spdlog/spdlog.h>

namespace crosscheck::node::index {
namespace {

constexpr size_t documents_per_step = 1000;
constexpr std::chrono::seconds mending_interval{30};

}  // namespace

bool Archive::Health::is_due_for_mending() {
  if (!failed || TaskQueue::Clock::now() < next_mending) return false;
  next_mending = TaskQueue::Clock::now() + mending_interval;
  failed = false;
  return true;
}

Archive::Archive(const std::filesystem::path& folder, Store& store, std::function<void()> ask_for_items,
                 TaskQueue::OnException on_fault)
    : search_(folder, store.blobs()),
      activity_(folder, store),
      ask_for_items_(std::move(ask_for_items)),
      pacer_(store),
      thread_(1, std::move(on_fault)) {
  lower_priority(thread_, "index-files", Niceness::idle);
  // No mending may start before both have been tried.
  is_woken_ = true;
  std::ignore = with_search([](SearchIndex& search) { search.file().open(); });
  std::ignore = with_activity([](ActivityLog& activity) {
    activity.file().open();
    activity.resume();
  });
  thread_.post([this] { step(); });
}

std::unexpected<Error> Archive::note_fault(Health& health, const FileFault& fault) {
  if (!health.failed.exchange(true)) spdlog::warn("the index will make a file again: {}", fault.what());
  wake();
  return reject(Code::unavailable, "the node is making its index again; try again shortly");
}

void Archive::wake() {
  if (!is_woken_.exchange(true)) thread_.post([this] { step(); });
}

void Archive::set_items(std::vector<ItemId> items) {
  unsearchable_ += items.size();
  thread_.post([this, items = std::move(items)] {
    const auto lacking =
        with_search([&](SearchIndex& search) { return search.keep_only(items); }).value_or(std::vector<ItemId>());
    unsearchable_ -= unsearched_.size() + items.size() - lacking.size();
    unsearched_.assign(lacking.begin(), lacking.end());
    wake();
  });
}

void Archive::add_items(std::vector<ItemId> items) {
  if (items.empty()) return;
  unsearchable_ += items.size();
  thread_.post([this, items = std::move(items)] {
    unsearched_.insert(unsearched_.end(), items.begin(), items.end());
    wake();
  });
}

void Archive::erase_purged(std::span<const ItemId> items) {
  if (with_search([&](SearchIndex& search) { search.erase_purged(items); })) return;
  // A file that cannot be cleaned goes now, not when it is next due for mending.
  if (!with_search([](SearchIndex& search) { search.file().recreate(); })) {
    spdlog::error("the search index may still hold purged text; stop the node and remove data/index");
  }
  ask_for_items_();
}

void Archive::step() {
  if (const auto rest = pacer_.rest_left(); rest.count() > 0) {
    thread_.post_after(rest, [this] { step(); });
    return;
  }
  is_woken_ = false;
  pacer_.begin_step();
  if (search_health_.is_due_for_mending() && with_search([](SearchIndex& search) { search.file().recreate(); })) {
    ask_for_items_();
  }
  if (activity_health_.is_due_for_mending()) {
    std::ignore = with_activity([](ActivityLog& activity) {
      activity.file().recreate();
      activity.resume();
    });
  }

  if (!search_health_.failed && !unsearched_.empty()) {
    const auto end = unsearched_.begin() + static_cast<ptrdiff_t>(std::min(unsearched_.size(), documents_per_step));
    const std::vector batch(unsearched_.begin(), end);
    if (with_search([&](SearchIndex& search) { search.add(batch); })) {
      unsearched_.erase(unsearched_.begin(), end);
      unsearchable_ -= batch.size();
      if (!unsearched_.empty()) wake();
    }
  }
  if (!activity_health_.failed &&
      with_activity([](ActivityLog& activity) { return activity.advance(); }).value_or(false)) {
    wake();
  }
  pacer_.end_step();
}

}  // namespace crosscheck::node::index
