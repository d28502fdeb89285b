#include "node/snapshot/cutting.h"

#include "core/block.h"

namespace crosscheck::node {
namespace {

constexpr size_t wanted_piece_bytes = size_t{1} << 20U;
constexpr uint32_t shard_depth_bits = 8;

class SnapshotCutter {
 public:
  SnapshotCutter(const SnapshotSource& source, const std::function<void(uint32_t, ByteView)>& keep)
      : source_(&source), keep_(&keep) {}

  Verdict cut() {
    *manifest_.mutable_next_header() = source_->next_header;
    *manifest_.mutable_certificate() = source_->certificate;
    for (unsigned shard = 0; shard < 1U << shard_depth_bits; ++shard) {
      const Bytes bytes = source_->read_shard(static_cast<uint8_t>(shard));
      auto entries = parse_state_entries(bytes);
      CROSSCHECK_TRY(entries);
      std::ranges::sort(*entries, {}, [](const StateEntry& entry) -> const Hash& { return entry.leaf.path; });
      cut_state(*entries, shard_depth_bits);
    }
    CROSSCHECK_TRY(cut_window());
    const Bytes piece = manifest_.SerializeAsString();
    CROSSCHECK_TRY(Manifest::parse(piece));
    (*keep_)(manifest_piece, piece);
    return {};
  }

 private:
  void cut_state(std::span<const StateEntry> entries, uint32_t depth_bits) {
    size_t size_bytes = 0;
    for (const StateEntry& entry : entries) size_bytes += entry.key.size() + entry.value.size();
    if (size_bytes > wanted_piece_bytes && entries.size() > 1 && depth_bits < StatePart::max_depth_bits) {
      const auto middle = std::ranges::find_if(entries, [&](const auto& entry) { return entry.leaf.bit(depth_bits); });
      cut_state({entries.begin(), middle}, depth_bits + 1);
      cut_state({middle, entries.end()}, depth_bits + 1);
      return;
    }
    const StatePart part{depth_bits, static_cast<uint32_t>(entries.size()), subtree_hash(entries, depth_bits)};
    manifest_.mutable_state_parts()->append(view_of(std::span(&part, 1)));
    if (entries.empty()) return;
    Bytes piece;
    for (const StateEntry& entry : entries) append_state_entry(piece, entry.key, entry.value);
    (*keep_)(next_number_++, piece);
  }

  Verdict cut_window() {
    v1::WindowChunk chunk;
    size_t leaves_bytes = 0;
    for (uint64_t back = 1; back <= source_->window_blocks; ++back) {
      const Height height{source_->next_header.height() - back};
      const auto encoded = source_->read_block(height);
      CROSSCHECK_TRY(encoded);
      v1::Block block;
      if (!block.ParseFromString(*encoded)) return reject(Code::bad_proof, "block {} is damaged", height.value);
      v1::BlockOutline& outline = *chunk.add_blocks();
      outline.mutable_header()->Swap(block.mutable_header());
      for (const v1::Transaction& wire : block.transactions()) {
        outline.mutable_leaves()->append(transaction_id(wire.body()).view()).append(wire.signature());
      }
      leaves_bytes += outline.leaves().size();
      const WindowPart part{static_cast<uint32_t>(chunk.blocks_size()), header_hash(chunk.blocks(0).header())};
      if (leaves_bytes < wanted_piece_bytes && part.blocks < max_headers_per_message && back < source_->window_blocks) {
        continue;
      }
      manifest_.mutable_window_parts()->append(view_of(std::span(&part, 1)));
      (*keep_)(next_number_++, chunk.SerializeAsString());
      chunk.Clear();
      leaves_bytes = 0;
    }
    return {};
  }

  const SnapshotSource* source_;
  const std::function<void(uint32_t, ByteView)>* keep_;
  v1::SnapshotManifest manifest_;
  uint32_t next_number_ = manifest_piece + 1;
};

}  // namespace

Verdict cut_snapshot(const SnapshotSource& source, const std::function<void(uint32_t, ByteView)>& keep) {
  return SnapshotCutter(source, keep).cut();
}

}  // namespace crosscheck::node
