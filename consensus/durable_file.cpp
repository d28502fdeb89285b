#include "consensus/durable_file.h"

#include "core/hash.h"

namespace crosscheck::consensus {
namespace {

// The length, the record's checksum, and a checksum of those two: a damaged length must not pass for a torn record.
constexpr size_t frame_header_bytes = 3 * sizeof(uint32_t);

uint32_t frame_checksum(ByteView bytes) { return load<uint32_t>(sha256(bytes).view()); }

bool starts_with_frame_header(ByteView bytes) {
  return bytes.size() >= frame_header_bytes && load<uint32_t>(bytes, 8) == frame_checksum(bytes.substr(0, 8));
}

std::optional<ByteView> first_record(ByteView bytes) {
  if (!starts_with_frame_header(bytes)) return std::nullopt;
  const auto length = load<uint32_t>(bytes);
  const ByteView record = bytes.substr(frame_header_bytes, length);
  if (record.size() != length || frame_checksum(record) != load<uint32_t>(bytes, 4)) return std::nullopt;
  return record;
}

/// Each write is synced before the next begins, so only the last can be torn.
bool has_later_write(ByteView rest) {
  if (starts_with_frame_header(rest)) return rest.size() > frame_header_bytes + load<uint32_t>(rest);
  for (; !rest.empty(); rest.remove_prefix(1)) {
    if (starts_with_frame_header(rest)) return true;
  }
  return false;
}

}  // namespace

Bytes frame_record(ByteView record) {
  Bytes frame;
  frame.reserve(frame_header_bytes + record.size());
  append_little_endian(frame, static_cast<uint32_t>(record.size()));
  append_little_endian(frame, frame_checksum(record));
  append_little_endian(frame, frame_checksum(frame));
  frame.append(record);
  return frame;
}

FramedRecords unframe_records(ByteView file) {
  FramedRecords found;
  while (const auto record = first_record(file.substr(found.good_bytes))) {
    found.records.push_back(*record);
    found.good_bytes += frame_header_bytes + record->size();
  }
  found.damaged = has_later_write(file.substr(found.good_bytes));
  return found;
}

}  // namespace crosscheck::consensus
