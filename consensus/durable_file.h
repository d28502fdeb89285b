#pragma once

#include <vector>

#include "core/bytes.h"

namespace crosscheck::consensus {

/// A file whose changes can be read at once, and outlast a power cut once synced. A disk fault throws.
class DurableFile {
 public:
  virtual ~DurableFile() = default;

  /// For messages.
  virtual std::string name() const = 0;
  /// Nothing if it does not exist. Writing creates it.
  virtual std::optional<Bytes> read() const = 0;
  /// Writes at `offset`. Until sync() returns, a power cut may leave any of its sectors unwritten.
  virtual void write(uint64_t offset, ByteView bytes) = 0;
  virtual void truncate(uint64_t size_bytes) = 0;
  virtual void sync() = 0;
};

/// Wraps a record in its length and checksums.
Bytes frame_record(ByteView record);

struct FramedRecords {
  std::vector<ByteView> records;
  /// Where the last good record ends.
  uint64_t good_bytes = 0;
  /// What follows that is more than one unfinished write can explain.
  bool damaged = false;
};

FramedRecords unframe_records(ByteView file);

}  // namespace crosscheck::consensus
