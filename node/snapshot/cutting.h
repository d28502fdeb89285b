#pragma once

#include "node/snapshot/manifest.h"

namespace crosscheck::node {

/// What a snapshot is made from.
struct SnapshotSource {
  /// The header of the block after the snapshot's, and the certificate in that block.
  v1::Header next_header;
  v1::Certificate certificate;
  /// How many blocks the window has.
  uint64_t window_blocks = 0;
  /// The entries whose paths start with this byte, in any order, as append_state_entry() writes them. Asked in order.
  std::function<Bytes(uint8_t shard)> read_shard;
  /// What Block::encode() gave.
  std::function<Result<Bytes>(Height height)> read_block;
};

/// Cuts a snapshot into its pieces, the manifest last. Every node cuts one height alike, so that a newcomer can take
/// its pieces from many. Code::bad_proof means that the source does not match its header.
Verdict cut_snapshot(const SnapshotSource& source, const std::function<void(uint32_t number, ByteView piece)>& keep);

}  // namespace crosscheck::node
