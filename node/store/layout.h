#pragma once

#include "core/error.h"
#include "core/ids.h"
#include "crosscheck/v1/genesis.pb.h"
#include "node/store/database.h"

/// The keys of the store's own records.
namespace crosscheck::node {

// These live beside the state tree's records, whose keys are not in capitals. In the history they would make every
// file overlap every other.
inline constexpr ByteView format_key = "FORMAT";
inline constexpr ByteView genesis_key = "GENESIS";
inline constexpr ByteView height_key = "HEIGHT";
/// Absent until blocks are pruned, or the store starts from a snapshot.
inline constexpr ByteView first_height_key = "FIRST";
/// In a store that started from a snapshot and is yet to be pruned: the first block whose transactions' ids it has.
inline constexpr ByteView window_start_key = "WINDOW";

enum class BlockPart : char { body = 'b', certificate = 'c', events = 'e', transaction_ids = 'i', summary = 's' };

inline Bytes history_key(Height height, BlockPart part) {
  Bytes key;
  append_big_endian(key, height.value);
  return key + static_cast<char>(part);
}

/// The small marks sort together, ahead of the contents, so that listing them reads no content.
enum class Blob : char {
  awaited_mark = 'A',
  chunk_mark = 'C',
  opening = 'O',
  pending_mark = 'P',
  scrub_mark = 'S',
  chunk = 'c',
  document = 'd'
};

inline Bytes blob_key(Blob kind, ByteView name = {}) { return Bytes(1, static_cast<char>(kind)).append(name); }

inline Height height_in_history_key(ByteView key) { return {std::byteswap(load<uint64_t>(key))}; }

inline void put_height(Database::Batch& batch, ByteView key, Height height) {
  batch.put(Table::tree, key, view_of(std::span(&height, 1)));
}

/// Marks a new database with this program's format and `genesis`.
void put_origin(Database::Batch& batch, const v1::Genesis& genesis);
/// That the database is new, or has this program's format and came from `genesis`.
Verdict check_origin(const Database& database, const v1::Genesis& genesis);

}  // namespace crosscheck::node
