#pragma once

#include <functional>

#include "core/state_page.h"
#include "crosscheck/v1/snapshot.pb.h"

/// A snapshot is the state after one block, and the ids of the transactions that could still be replayed then. It comes
/// in pieces. Piece 0, the manifest, is checked against the hash of the next block, and each other against the
/// manifest.
namespace crosscheck::node {

inline constexpr uint32_t snapshot_format = 1;
inline constexpr uint32_t manifest_piece = 0;
/// In a piece of the window, or an answer to a request for ancestors.
inline constexpr uint32_t max_headers_per_message = 512;

/// All the keys whose paths share `depth_bits`. Its piece holds them in order of path.
struct StatePart {
  static constexpr uint32_t max_depth_bits = 64;

  uint32_t depth_bits = 0;
  uint32_t keys = 0;
  Hash hash;
};

struct WindowPart {
  uint32_t blocks = 0;
  Hash latest_hash;
};

/// Views into a piece of the state.
struct StateEntry {
  ByteView key;
  ByteView value;
  StateLeaf leaf;
};

void append_state_entry(Bytes& piece, ByteView key, ByteView value);
Result<std::vector<StateEntry>> parse_state_entries(ByteView piece);
/// The entries are in order of path, and share their first `depth_bits`.
Hash subtree_hash(std::span<const StateEntry> entries, uint32_t depth_bits);

struct WindowBlock {
  v1::Header header;
  /// End to end.
  Bytes transaction_ids;
};

class Manifest {
 public:
  /// Checks it against its own next_header(). Whether that is the chain's is for the caller to check.
  static Result<Manifest> parse(ByteView piece);

  const v1::Header& next_header() const { return message_.next_header(); }
  /// Makes the block at height() final.
  const v1::Certificate& certificate() const { return message_.certificate(); }
  Height height() const { return {next_header().height() - 1}; }
  /// The manifest, then the state's, then the window's.
  uint32_t pieces() const { return first_window_piece() + static_cast<uint32_t>(window_.size()); }
  uint32_t first_window_piece() const { return 1 + static_cast<uint32_t>(state_.size()); }

  /// Each takes the number of a piece of its kind, and refuses all but the true content.
  Result<std::vector<StateEntry>> state_piece(uint32_t number, ByteView piece) const;
  Result<std::vector<WindowBlock>> window_piece(uint32_t number, ByteView piece) const;
  /// For any number but the manifest's own.
  Verdict check_piece(uint32_t number, ByteView piece) const;
  /// That the window is as long as the state says transactions live. `read_piece` gives pieces that were checked.
  Verdict check_window_length(const std::function<Bytes(uint32_t number)>& read_piece) const;

 private:
  struct PlacedStatePart {
    StatePart part;
    /// The lowest path below it, as far as 64 bits.
    uint64_t first_path = 0;
  };
  struct PlacedWindowPart {
    WindowPart part;
    Height latest;
  };

  Manifest() = default;

  Result<Subtree> place_state_parts(std::span<const StatePart>& parts, uint32_t depth_bits, uint64_t first_path);
  Verdict place_window_parts(std::span<const WindowPart> parts);

  v1::SnapshotManifest message_;
  /// Without the empty ones.
  std::vector<PlacedStatePart> state_;
  std::vector<PlacedWindowPart> window_;
  uint64_t window_blocks_ = 0;
};

}  // namespace crosscheck::node
