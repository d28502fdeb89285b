#include "node/snapshot/manifest.h"

#include "contracts/producers/governance.h"
#include "core/block.h"
#include "core/merkle.h"
#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

constexpr size_t max_state_parts = size_t{1} << 19U;
constexpr size_t max_window_parts = size_t{1} << 17U;
constexpr uint32_t max_keys_per_part = uint32_t{1} << 19U;
constexpr size_t entry_head_bytes = sizeof(uint16_t) + sizeof(uint32_t);

uint64_t leading_bits(const Hash& path) { return std::byteswap(load<uint64_t>(path.view())); }

std::unexpected<Error> false_manifest() {
  return reject(Code::bad_proof, "a snapshot's manifest does not match its header");
}

std::unexpected<Error> false_piece(uint32_t number) {
  return reject(Code::bad_proof, "piece {} of a snapshot does not match its manifest", number);
}

/// No hash covers unknown fields or a padded encoding, so they would be kept and passed on unchecked.
bool parse_exactly(ByteView bytes, google::protobuf::Message& message) {
  if (!parse_from_peer(bytes, message)) return false;
  message.DiscardUnknownFields();
  return message.SerializeAsString() == bytes;
}

class LookedUpState final : public contracts::StateReader {
 public:
  explicit LookedUpState(std::function<std::optional<Bytes>(ByteView)> look_up) : look_up_(std::move(look_up)) {}

  std::optional<Bytes> get(ByteView key) const override { return look_up_(key); }

 private:
  std::function<std::optional<Bytes>(ByteView)> look_up_;
};

}  // namespace

void append_state_entry(Bytes& piece, ByteView key, ByteView value) {
  append_little_endian(piece, static_cast<uint16_t>(key.size()));
  append_little_endian(piece, static_cast<uint32_t>(value.size()));
  piece.append(key).append(value);
}

Result<std::vector<StateEntry>> parse_state_entries(ByteView piece) {
  const auto malformed = [] { return reject(Code::malformed, "a piece of a snapshot is malformed"); };
  std::vector<StateEntry> entries;
  while (!piece.empty()) {
    if (piece.size() < entry_head_bytes) return malformed();
    const size_t key_bytes = load<uint16_t>(piece);
    const size_t value_bytes = load<uint32_t>(piece, sizeof(uint16_t));
    piece.remove_prefix(entry_head_bytes);
    if (key_bytes == 0 || value_bytes == 0 || key_bytes + value_bytes > piece.size()) return malformed();
    const ByteView key = piece.substr(0, key_bytes);
    const ByteView value = piece.substr(key_bytes, value_bytes);
    entries.push_back({key, value, StateLeaf::of(key, value)});
    piece.remove_prefix(key_bytes + value_bytes);
  }
  return entries;
}

Hash subtree_hash(std::span<const StateEntry> entries, uint32_t depth_bits) {
  std::vector<StateLeaf> leaves;
  leaves.reserve(entries.size());
  for (const StateEntry& entry : entries) leaves.push_back({entry.leaf.path, entry.leaf.hash, {}});
  return Subtree::over(leaves, depth_bits).hash;
}

Result<Manifest> Manifest::parse(ByteView piece) {
  Manifest manifest;
  if (!parse_exactly(piece, manifest.message_)) return reject(Code::malformed, "a snapshot's manifest is malformed");
  const v1::Header& next = manifest.next_header();
  if (next.height() < 2 || certificate_hash(manifest.certificate()).view() != next.parent_commit_hash()) {
    return false_manifest();
  }
  const auto state = unpack<StatePart>(manifest.message_.state_parts(), max_state_parts);
  CROSSCHECK_TRY(state);
  std::span<const StatePart> unplaced(*state);
  const auto root = manifest.place_state_parts(unplaced, 0, 0);
  CROSSCHECK_TRY(root);
  if (!unplaced.empty() || root->empty() || root->hash.view() != next.state_root()) return false_manifest();
  const auto window = unpack<WindowPart>(manifest.message_.window_parts(), max_window_parts);
  CROSSCHECK_TRY(window);
  CROSSCHECK_TRY(manifest.place_window_parts(*window));
  return manifest;
}

Result<Subtree> Manifest::place_state_parts(std::span<const StatePart>& parts, uint32_t depth_bits,
                                            uint64_t first_path) {
  if (parts.empty()) return false_manifest();
  const StatePart part = parts.front();
  if (part.depth_bits < depth_bits || part.depth_bits > StatePart::max_depth_bits || part.keys > max_keys_per_part)
    return false_manifest();
  if (part.depth_bits == depth_bits) {
    parts = parts.subspan(1);
    // A part that claimed to be empty and had a hash would hide its keys.
    if (part.keys == 0) return part.hash == Hash{} ? Result<Subtree>(Subtree{}) : false_manifest();
    state_.push_back({part, first_path});
    return Subtree{part.keys == 1 ? Subtree::Kind::leaf : Subtree::Kind::fork, part.hash};
  }
  const auto left = place_state_parts(parts, depth_bits + 1, first_path);
  CROSSCHECK_TRY(left);
  const auto right = place_state_parts(parts, depth_bits + 1, first_path | uint64_t{1} << (63 - depth_bits));
  CROSSCHECK_TRY(right);
  return Subtree::join(*left, *right);
}

Verdict Manifest::place_window_parts(std::span<const WindowPart> parts) {
  if (parts.empty() || parts.front().latest_hash.view() != next_header().parent()) return false_manifest();
  for (const WindowPart& part : parts) {
    const Height latest{height().value - window_blocks_};
    if (part.blocks == 0 || part.blocks > std::min<uint64_t>(latest.value, max_headers_per_message)) {
      return false_manifest();
    }
    window_.push_back({part, latest});
    window_blocks_ += part.blocks;
  }
  return {};
}

Result<std::vector<StateEntry>> Manifest::state_piece(uint32_t number, ByteView piece) const {
  const auto& [part, first_path] = state_.at(number - 1);
  // Counted first, so that a false piece of many small entries takes no more memory than the true one.
  size_t keys = 0;
  for (size_t at = 0; at + entry_head_bytes <= piece.size(); ++keys) {
    at += entry_head_bytes + load<uint16_t>(piece, at) + load<uint32_t>(piece, at + sizeof(uint16_t));
  }
  if (keys != part.keys) return false_piece(number);
  auto entries = parse_state_entries(piece);
  CROSSCHECK_TRY(entries);
  const Hash* previous = nullptr;
  for (const StateEntry& entry : *entries) {
    const Hash& path = entry.leaf.path;
    const bool is_below = std::cmp_greater_equal(std::countl_zero(leading_bits(path) ^ first_path), part.depth_bits);
    if (!is_below || (previous != nullptr && *previous >= path)) return false_piece(number);
    previous = &path;
  }
  if (subtree_hash(*entries, part.depth_bits) != part.hash) return false_piece(number);
  return entries;
}

Result<std::vector<WindowBlock>> Manifest::window_piece(uint32_t number, ByteView piece) const {
  constexpr size_t leaf_bytes = TransactionId::size + Signature::size;
  const size_t place = number - first_window_piece();
  const auto& [part, latest] = window_.at(place);
  v1::WindowChunk chunk;
  if (!parse_exactly(piece, chunk) || std::cmp_not_equal(chunk.blocks_size(), part.blocks)) return false_piece(number);

  std::vector<WindowBlock> blocks;
  ByteView expected = part.latest_hash.view();
  for (const v1::BlockOutline& outline : chunk.blocks()) {
    const v1::Header& header = outline.header();
    if (header_hash(header).view() != expected || header.height() != latest.value - blocks.size() ||
        outline.has_parent_commit() || outline.leaves().size() % leaf_bytes != 0) {
      return false_piece(number);
    }
    WindowBlock& block = blocks.emplace_back(header);
    std::vector<Hash> leaves;
    for (ByteView rest = outline.leaves(); !rest.empty(); rest.remove_prefix(leaf_bytes)) {
      const auto id = load<TransactionId>(rest);
      leaves.push_back(transaction_leaf_hash(id, rest.substr(TransactionId::size, Signature::size)));
      block.transaction_ids.append(id.view());
    }
    if (merkle::root(leaves).view() != header.transactions_root()) return false_piece(number);
    expected = header.parent();
  }
  // This is what ties the next part, and so each in turn, to the trusted header.
  if (place + 1 < window_.size() && window_[place + 1].part.latest_hash.view() != expected) return false_piece(number);
  return blocks;
}

Verdict Manifest::check_piece(uint32_t number, ByteView piece) const {
  if (number == manifest_piece || number >= pieces()) return false_piece(number);
  if (number < first_window_piece()) {
    CROSSCHECK_TRY(state_piece(number, piece));
  } else {
    CROSSCHECK_TRY(window_piece(number, piece));
  }
  return {};
}

Verdict Manifest::check_window_length(const std::function<Bytes(uint32_t)>& read_piece) const {
  const LookedUpState state([&](ByteView key) -> std::optional<Bytes> {
    const auto after = std::ranges::upper_bound(state_, leading_bits(sha256(key)), {}, &PlacedStatePart::first_path);
    if (after == state_.begin()) return std::nullopt;
    const Bytes piece = read_piece(static_cast<uint32_t>(after - state_.begin()));
    const auto entries = parse_state_entries(piece).value();
    const auto found = std::ranges::find(entries, key, &StateEntry::key);
    return found == entries.end() ? std::nullopt : std::optional(Bytes(found->value));
  });
  if (window_blocks_ >= std::min<uint64_t>(contracts::longest_lifetime(state), height().value)) return {};
  return reject(Code::bad_proof, "a snapshot leaves out transactions that could be replayed");
}

}  // namespace crosscheck::node
