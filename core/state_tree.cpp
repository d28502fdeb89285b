#include "core/state_tree.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>
#include <utility>

namespace crosscheck {
namespace {

constexpr ByteView update_count_key = "n";

Bytes journal_key(size_t place) { return {'j', static_cast<char>(place)}; }
Bytes page_key(ByteView prefix) { return Bytes("p").append(prefix); }

/// Calls `visit` with each stretch of `leaves` that agrees in `digit`.
void for_each_stretch(std::span<StateLeaf> leaves, const auto& digit, const auto& visit) {
  for (auto first = leaves.begin(); first != leaves.end();) {
    const unsigned value = digit(*first);
    const auto last = std::find_if(first, leaves.end(), [&](const StateLeaf& leaf) { return digit(leaf) != value; });
    visit(value, std::span(first, last));
    first = last;
  }
}

}  // namespace

StateTree::StateTree(Lookup read_record, size_t cache_bytes)
    : read_record_(std::move(read_record)), cache_bytes_(cache_bytes) {
  const auto count = read_record_(update_count_key);
  if (!count) return;
  if (count->size() != sizeof updates_) throw std::runtime_error("the state tree's count of updates is damaged");
  updates_ = load<uint64_t>(*count);

  for (size_t shard = 0; shard < shard_count; ++shard) {
    shards_[shard].root = load_page(prefix_of(shard), nullptr);
    top_[shard_count + shard] = shards_[shard].root->root();
  }
  for (size_t node = shard_count - 1; node > 0; --node) top_[node] = Subtree::join(top_[2 * node], top_[2 * node + 1]);
  replay_journal();
}

size_t StateTree::memory_bytes() const {
  size_t total = 0;
  for (const Shard& shard : shards_) total += shard.memory_bytes;
  return total;
}

std::vector<PageWrite> StateTree::update(std::vector<StateLeaf> changes) {
  const size_t turn = updates_++ % shard_count;
  Bytes count;
  append_little_endian(count, updates_);
  Bytes journal;
  journal.reserve(changes.size() * sizeof(StateLeaf));
  append_leaves(journal, changes);
  std::vector<PageWrite> writes;
  writes.push_back({Bytes(update_count_key), std::move(count)});
  writes.push_back({journal_key(turn), std::move(journal)});

  std::ranges::sort(changes, {}, &StateLeaf::path);
  apply(changes);
  write_shard(turn, writes);

  // Paths are hashes, so no shard is worth more than another: they leave the cache in turn.
  while (memory_bytes() > cache_bytes_) {
    write_shard(next_to_unload_, writes);
    shards_[next_to_unload_] = {};
    next_to_unload_ = (next_to_unload_ + 1) % shard_count;
  }
  return writes;
}

StateTree::Prefix StateTree::prefix_of(size_t shard) {
  return {static_cast<char>(shard / StatePage::slots), static_cast<char>(shard % StatePage::slots)};
}

StateTree::Shard& StateTree::shard_at(const Prefix& prefix) {
  return shards_[prefix[0] * StatePage::slots + prefix[1]];
}

std::unique_ptr<StatePage> StateTree::load_page(const Prefix& prefix, const Subtree* expected) {
  const auto depth = static_cast<unsigned>(prefix.size());
  const auto bytes = read_record_(page_key(prefix));
  auto page = bytes ? StatePage::decode(*bytes, depth) : std::make_unique<StatePage>(depth);
  if (expected != nullptr && page->root().hash != expected->hash) {
    throw std::runtime_error(fmt::format("page {} of the state tree is missing or damaged", to_hex(prefix)));
  }
  shard_at(prefix).memory_bytes += page->memory_bytes();
  return page;
}

StatePage& StateTree::shard_root(size_t shard) {
  auto& root = shards_[shard].root;
  if (!root) root = load_page(prefix_of(shard), &top_[shard_count + shard]);
  return *root;
}

StatePage& StateTree::child(StatePage& page, const Prefix& prefix, unsigned slot) {
  auto& child = page.children[slot];
  if (!child) child = load_page(extended(prefix, slot), &page.nodes[StatePage::slots + slot]);
  return *child;
}

// A shard that was written early, to leave the cache, is newer than its turn suggests. Replaying over it does no harm,
// since each key ends on its last change either way.
void StateTree::replay_journal() {
  std::vector<std::vector<StateLeaf>> unwritten(shard_count);
  for (uint64_t update = updates_ - std::min<uint64_t>(updates_, shard_count); update < updates_; ++update) {
    const auto journal = read_record_(journal_key(update % shard_count));
    if (!journal) throw std::runtime_error("a record of the state tree's journal is missing");
    for (StateLeaf& leaf : parse_leaves(*journal)) {
      const size_t shard = leaf.path.bytes[0];
      const uint64_t next_turn = update + (shard - update) % shard_count;
      if (next_turn >= updates_) unwritten[shard].push_back(std::move(leaf));
    }
  }
  for (auto& changes : unwritten) {
    std::ranges::stable_sort(changes, {}, &StateLeaf::path);
    apply(changes);
  }
}

void StateTree::apply(std::span<StateLeaf> changes) {
  std::bitset<2 * shard_count> changed;
  for_each_stretch(
      changes, [](const StateLeaf& leaf) { return unsigned{leaf.path.bytes[0]}; },
      [&](unsigned shard, std::span<StateLeaf> stretch) {
        StatePage& root = shard_root(shard);
        // A large tree spends more time waiting for memory than hashing, unless the waits overlap.
        for (const StateLeaf& leaf : stretch) root.prefetch(leaf.path);
        apply_to_page(root, prefix_of(shard), stretch);
        top_[shard_count + shard] = root.root();
        changed.set(shard_count + shard);
      });
  for (size_t node = shard_count - 1; node > 0; --node) {
    if (!changed[2 * node] && !changed[2 * node + 1]) continue;
    top_[node] = Subtree::join(top_[2 * node], top_[2 * node + 1]);
    changed.set(node);
  }
}

void StateTree::apply_to_page(StatePage& page, const Prefix& prefix, std::span<StateLeaf> changes) {
  Shard& shard = shard_at(prefix);
  shard.memory_bytes -= page.memory_bytes();
  uint32_t changed_slots = 0;
  for_each_stretch(
      changes, [&](const StateLeaf& leaf) { return page.slot_of(leaf.path); },
      [&](unsigned slot, std::span<StateLeaf> stretch) {
        page.nodes[StatePage::slots + slot] = apply_to_slot(page, prefix, slot, stretch);
        changed_slots |= 1U << slot;
      });
  page.rehash(changed_slots);
  page.dirty = true;
  shard.memory_bytes += page.memory_bytes();
}

Subtree StateTree::apply_to_slot(StatePage& page, const Prefix& prefix, unsigned slot, std::span<StateLeaf> changes) {
  Shard& shard = shard_at(prefix);
  std::vector<StateLeaf> long_run;
  if (!page.has_child[slot]) {
    for (StateLeaf& change : changes) page.change(std::move(change));
    const auto run = page.run(slot);
    if (run.size() <= StatePage::max_run) return Subtree::over(run, page.slot_depth_bits());

    long_run = page.take_run(slot);
    changes = long_run;
    page.has_child[slot] = true;
    page.children[slot] = std::make_unique<StatePage>(page.depth + 1);
    shard.memory_bytes += page.children[slot]->memory_bytes();
  }

  StatePage& below = child(page, prefix, slot);
  apply_to_page(below, extended(prefix, slot), changes);
  const Subtree subtree = below.root();
  if (subtree.empty()) {
    shard.memory_bytes -= below.memory_bytes();
    shard.removed.push_back(page_key(extended(prefix, slot)));
    page.has_child[slot] = false;
    page.children[slot].reset();
  }
  return subtree;
}

void StateTree::write_shard(size_t shard, std::vector<PageWrite>& writes) {
  // Erasures go first, since a page may have come back.
  for (Bytes& key : std::exchange(shards_[shard].removed, {})) writes.push_back({std::move(key), std::nullopt});
  if (shards_[shard].root) write_page(*shards_[shard].root, prefix_of(shard), writes);
}

void StateTree::write_page(StatePage& page, const Prefix& prefix, std::vector<PageWrite>& writes) {
  if (!std::exchange(page.dirty, false)) return;
  writes.push_back({page_key(prefix), page.encode()});
  for (unsigned slot = 0; slot < StatePage::slots; ++slot) {
    if (page.children[slot]) write_page(*page.children[slot], extended(prefix, slot), writes);
  }
}

}  // namespace crosscheck
