#include "contracts/state.h"

#include <algorithm>

namespace crosscheck::contracts {

std::optional<Bytes> StateDraft::get(ByteView key) const {
  if (changes_.empty()) return base_->get(key);
  const auto change = changes_.find(key);
  return change == changes_.end() ? base_->get(key) : change->second;
}

void StateDraft::put(ByteView key, Bytes value) {
  invariant(!value.empty(), "no stored value is empty");
  changes_.insert_or_assign(Bytes(key), std::move(value));
}

void StateDraft::erase(ByteView key) { changes_.insert_or_assign(Bytes(key), std::nullopt); }

void StateDraft::keep(StateDraft& draft) {
  invariant(draft.base_ == this, "a draft is kept by the one that it was made over");
  for (auto& [key, value] : draft.changes_) changes_.insert_or_assign(key, std::move(value));
  draft.changes_.clear();
}

Changes StateDraft::take_changes() {
  Changes changes;
  changes.reserve(changes_.size());
  for (auto& [key, value] : changes_) changes.push_back({key, std::move(value)});
  changes_.clear();
  std::ranges::sort(changes, {}, &Change::key);
  return changes;
}

std::optional<Bytes> MemoryState::get(ByteView key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? std::nullopt : std::optional(entry->second);
}

void MemoryState::apply(const Changes& changes) {
  for (const auto& [key, value] : changes) {
    if (value) {
      entries_.insert_or_assign(key, *value);
    } else {
      entries_.erase(key);
    }
  }
}

}  // namespace crosscheck::contracts
