#pragma once

#include <functional>

#include "core/ics23.h"
#include "core/state_page.h"

namespace crosscheck {

/// A record for the tree's store to keep or, without a value, to erase.
struct PageWrite {
  Bytes key;
  std::optional<Bytes> value;
};

/// The sparse Merkle tree over the state. It holds keys and hashes; the values live elsewhere. For one thread at a
/// time.
///
/// Pages are written behind. The first byte of a path picks one of 256 shards. Each update journals its leaves and
/// writes out one shard in turn, so a page is written at most once in 256 updates, no update bears a burst, and opening
/// the tree replays at most 256 journal records.
class StateTree {
 public:
  using Lookup = std::function<std::optional<Bytes>(ByteView key)>;

  /// `read_record` finds what earlier updates asked to keep. Damage that the tree notices throws.
  StateTree(Lookup read_record, size_t cache_bytes);

  const Hash& root() const { return top_[1].hash; }
  /// An estimate of what the loaded pages take. It is within `cache_bytes` after each update.
  size_t memory_bytes() const;

  /// Each key appears at most once. The store must make the writes, in order and all or none, before the tree is used
  /// again.
  [[nodiscard]] std::vector<PageWrite> update(std::vector<StateLeaf> changes);

  /// Proves that `key` is present or absent. `read_value` reads the state that root() stands for. ICS-23 has no proof
  /// for an empty tree.
  ics23::Proof prove(ByteView key, const Lookup& read_value);

 private:
  static constexpr size_t shard_count = 256;

  struct Shard {
    /// Null if it is not loaded.
    std::unique_ptr<StatePage> root;
    /// The keys of pages that have gone since the shard was last written.
    std::vector<Bytes> removed;
    size_t memory_bytes = 0;
  };

  /// The leading hex digits that a page's paths share, one to a byte.
  using Prefix = Bytes;

  static Prefix prefix_of(size_t shard);
  static Prefix extended(const Prefix& prefix, unsigned slot) { return prefix + static_cast<char>(slot); }
  Shard& shard_at(const Prefix& prefix);

  std::unique_ptr<StatePage> load_page(const Prefix& prefix, const Subtree* expected);
  StatePage& shard_root(size_t shard);
  StatePage& child(StatePage& page, const Prefix& prefix, unsigned slot);

  void replay_journal();
  void apply(std::span<StateLeaf> changes);
  void apply_to_page(StatePage& page, const Prefix& prefix, std::span<StateLeaf> changes);
  Subtree apply_to_slot(StatePage& page, const Prefix& prefix, unsigned slot, std::span<StateLeaf> changes);
  void write_shard(size_t shard, std::vector<PageWrite>& writes);
  static void write_page(StatePage& page, const Prefix& prefix, std::vector<PageWrite>& writes);

  std::optional<std::vector<ics23::Step>> steps_to(const Hash& path);
  const StateLeaf* neighbour(const Hash& path, bool rightwards);
  const StateLeaf* neighbour_in(StatePage& page, const Prefix& prefix, const Hash& path, bool on_path, bool rightwards);

  Lookup read_record_;
  size_t cache_bytes_;
  uint64_t updates_ = 0;
  size_t next_to_unload_ = 0;
  std::vector<Shard> shards_{shard_count};
  /// The levels above the shards, numbered as in a page.
  std::vector<Subtree> top_{2 * shard_count};
};

}  // namespace crosscheck
