#include "core/state_tree.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace crosscheck {
namespace {

using PlainState = std::map<Bytes, Bytes, std::less<>>;

StateTree::Lookup lookup_in(const PlainState& records) {
  return [&records](ByteView key) -> std::optional<Bytes> {
    const auto found = records.find(key);
    return found == records.end() ? std::nullopt : std::optional(found->second);
  };
}

/// SmtSpec's definition, with none of the tree's code.
Hash naive_subtree(const std::vector<std::pair<Hash, Bytes>>& entries, unsigned bit) {
  if (entries.empty()) return {};
  if (entries.size() == 1) return sha256(Bytes(1, '\0') + entries[0].first.str() + sha256(entries[0].second).str());
  std::array<std::vector<std::pair<Hash, Bytes>>, 2> sides;
  for (const auto& entry : entries) sides.at((entry.first.bytes.at(bit / 8) >> (7 - bit % 8)) & 1U).push_back(entry);
  return sha256("\1" + naive_subtree(sides[0], bit + 1).str() + naive_subtree(sides[1], bit + 1).str());
}

Hash naive_root(const PlainState& state) {
  std::vector<std::pair<Hash, Bytes>> entries;
  for (const auto& [key, value] : state) entries.emplace_back(sha256(key), value);
  return naive_subtree(entries, 0);
}

struct StoredTree {
  explicit StoredTree(size_t cache = size_t{1} << 30U) : cache_bytes(cache) { reopen(); }

  void reopen() { tree = std::make_unique<StateTree>(lookup_in(records), cache_bytes); }

  size_t update(const std::map<Bytes, std::optional<Bytes>>& changes) {
    std::vector<StateLeaf> leaves;
    for (const auto& [key, value] : changes) {
      leaves.push_back(StateLeaf::of(key, value));
      set(state, key, value);
    }
    const auto writes = tree->update(std::move(leaves));
    for (const PageWrite& write : writes) set(records, write.key, write.value);
    return writes.size();
  }

  static void set(PlainState& map, const Bytes& key, const std::optional<Bytes>& value) {
    map.erase(key);
    if (value) map.emplace(key, *value);
  }

  ics23::Proof prove(ByteView key) const { return tree->prove(key, lookup_in(state)); }

  void expect_provable(const Bytes& key) const {
    const auto proof = prove(key);
    const auto found = state.find(key);
    const bool present = found != state.end();
    EXPECT_EQ(ics23::verify_absence(proof, tree->root(), key).has_value(), !present) << key;
    EXPECT_EQ(ics23::verify_presence(proof, tree->root(), key, present ? found->second : "x").has_value(), present);
  }

  size_t cache_bytes;
  PlainState records;
  PlainState state;
  std::unique_ptr<StateTree> tree;
};

/// Keys whose paths start with `zero_bits` zeros, so that a few of them make pages several deep.
std::vector<Bytes> crowded_keys(size_t count, int zero_bits) {
  std::vector<Bytes> keys;
  for (uint64_t number = 0; keys.size() < count; ++number) {
    Bytes key = std::to_string(number);
    if (std::countl_zero(std::byteswap(load<uint32_t>(sha256(key).view()))) >= zero_bits) keys.push_back(key);
  }
  return keys;
}

std::map<Bytes, std::optional<Bytes>> all_set_to(const std::vector<Bytes>& keys, const std::optional<Bytes>& value) {
  std::map<Bytes, std::optional<Bytes>> changes;
  for (const Bytes& key : keys) changes[key] = value;
  return changes;
}

TEST(StateTree, MatchesTheNaiveRootThroughChangesEvictionsAndRestarts) {
  std::vector<Bytes> keys = crowded_keys(200, 10);
  for (const Bytes& key : crowded_keys(60, 0)) keys.push_back("spread " + key);

  for (const size_t cache_bytes : {size_t{0}, size_t{60'000}, size_t{1} << 30U}) {
    std::mt19937_64 random(cache_bytes);
    StoredTree stored(cache_bytes);
    for (int update = 0; update < 700; ++update) {
      // The state swells and drains in turn, so pages split, empty and come back.
      const unsigned erasures_in_100 = (update / 100) % 2 == 0 ? 10 : 98;
      std::map<Bytes, std::optional<Bytes>> changes;
      for (auto count = random() % 30; count > 0; --count) {
        auto& value = changes[keys[random() % keys.size()]];
        if (random() % 100 >= erasures_in_100) value = std::to_string(random());
      }
      stored.update(changes);
      ASSERT_LE(stored.tree->memory_bytes(), cache_bytes);
      if (random() % 40 == 0) stored.reopen();
      if (update % 7 != 0) continue;
      ASSERT_EQ(stored.tree->root(), naive_root(stored.state)) << "update " << update << ", cache " << cache_bytes;
      for (int proof = 0; proof < 8 && !stored.state.empty(); ++proof) {
        stored.expect_provable(keys[random() % keys.size()]);
      }
    }
  }
}

TEST(StateTree, ReopensAfterEveryUpdateAroundAShardsTurn) {
  const auto keys = crowded_keys(12, 8);
  StoredTree stored;
  for (size_t update = 0; update < 260; ++update) {
    stored.update({{keys[update % keys.size()], std::to_string(update)}});
    if (update > 3 && update < 253) continue;
    stored.reopen();
    ASSERT_EQ(stored.tree->root(), naive_root(stored.state)) << update;
  }
}

TEST(StateTree, ProvesEveryKeyAndGapOfTinyTrees) {
  StoredTree stored;
  for (int size = 1; size <= 12; ++size) {
    stored.update({{std::to_string(size), "value"}});
    for (int key = 0; key < 60; ++key) stored.expect_provable(std::to_string(key));
  }
}

TEST(StateTree, RefusesAGapThatHidesAKey) {
  StoredTree stored;
  auto keys = crowded_keys(24, 0);
  stored.update(all_set_to(keys, "value"));
  std::ranges::sort(keys, {}, [](const Bytes& key) { return sha256(key); });

  for (size_t hidden = 0; hidden < keys.size(); ++hidden) {
    for (size_t left = 0; left <= keys.size(); ++left) {
      for (size_t right = 0; right <= keys.size(); ++right) {
        ics23::Proof proof;
        auto& gap = *proof.mutable_nonexist();
        if (left < keys.size()) *gap.mutable_left() = stored.prove(keys[left]).exist();
        if (right < keys.size()) *gap.mutable_right() = stored.prove(keys[right]).exist();
        ASSERT_FALSE(ics23::verify_absence(proof, stored.tree->root(), keys[hidden]));
      }
    }
  }
}

TEST(StateTree, WritesPagesBehindAndLeavesNoneOfAnErasedState) {
  const auto keys = crowded_keys(20'000, 0);
  StoredTree stored;
  EXPECT_LT(stored.update(all_set_to(keys, "value")), 20);
  for (int update = 0; update < 256; ++update) stored.update({});
  const size_t records_when_full = stored.records.size();

  stored.update(all_set_to(keys, std::nullopt));
  for (int update = 0; update < 256; ++update) stored.update({});
  EXPECT_EQ(stored.tree->root(), Hash{});
  // What stays is the journal, each shard's empty root and the count of updates.
  EXPECT_EQ(stored.records.size(), 513);
  EXPECT_GT(records_when_full, 513);
}

TEST(StateTree, ThrowsOnAPageThatRepeatsALeaf) {
  StatePage page;
  page.leaves.assign(2, StateLeaf::of("key", "value"));
  EXPECT_THROW(StatePage::decode(page.encode(), 0), std::runtime_error);
}

TEST(StateTree, ThrowsOnADamagedPage) {
  const auto keys = crowded_keys(100, 10);
  StoredTree stored(0);
  stored.update(all_set_to(keys, "value"));
  stored.records.at(Bytes("p\0\0\0", 4)).back() ^= 1;
  EXPECT_THROW(stored.update(all_set_to(keys, "other")), std::runtime_error);
}

}  // namespace
}  // namespace crosscheck
