#include "node/store/state_cache.h"

#include <utility>

namespace crosscheck::node {

size_t StateCache::Entry::memory_bytes() const {
  constexpr size_t index_and_allocator_bytes = 96;
  return sizeof(Entry) + index_and_allocator_bytes + key.size() + value.capacity();
}

std::optional<Bytes> StateCache::get(ByteView key) const {
  if (const auto found = index_.find(key); found != index_.end()) {
    Entry& entry = *found->second;
    entry.used = true;
    return entry.value.empty() ? std::nullopt : std::optional(entry.value);
  }
  auto value = database_->get(Table::state, key);
  add(key, value ? *value : ByteView());
  trim();
  return value;
}

void StateCache::apply(const contracts::Changes& changes) {
  for (const contracts::Change& change : changes) {
    const ByteView value = change.value ? *change.value : ByteView();
    if (const auto found = index_.find(change.key); found != index_.end()) {
      Entry& entry = *found->second;
      memory_bytes_ -= entry.memory_bytes();
      entry.value.assign(value);
      entry.used = true;
      memory_bytes_ += entry.memory_bytes();
    } else {
      add(change.key, value);
    }
  }
  trim();
}

void StateCache::add(ByteView key, ByteView value) const {
  Entry& entry = *queue_.emplace_back(std::make_unique<Entry>(Bytes(key), Bytes(value)));
  index_.emplace(entry.key, &entry);
  memory_bytes_ += entry.memory_bytes();
}

void StateCache::trim() const {
  while (memory_bytes_ > capacity_bytes_) {
    auto oldest = std::move(queue_.front());
    queue_.pop_front();
    if (std::exchange(oldest->used, false)) {
      queue_.push_back(std::move(oldest));
    } else {
      memory_bytes_ -= oldest->memory_bytes();
      index_.erase(oldest->key);
    }
  }
}

}  // namespace crosscheck::node
