#pragma once

#include <deque>

#include "contracts/state.h"
#include "node/store/database.h"

namespace crosscheck::node {

/// The latest state, for one thread, with what was read or written lately kept in memory. Absence is remembered too.
/// When it is full the oldest entry goes, unless it has been used since it last came up.
class StateCache final : public contracts::StateReader {
 public:
  StateCache(const Database& database, size_t capacity_bytes) : database_(&database), capacity_bytes_(capacity_bytes) {}

  std::optional<Bytes> get(ByteView key) const override;
  /// For changes that the database holds already.
  void apply(const contracts::Changes& changes);

  size_t memory_bytes() const { return memory_bytes_; }

 private:
  struct Entry {
    Bytes key;
    /// Empty for an absent key.
    Bytes value;
    bool used = false;

    size_t memory_bytes() const;
  };

  void add(ByteView key, ByteView value) const;
  void trim() const;

  const Database* database_;
  size_t capacity_bytes_;
  mutable size_t memory_bytes_ = 0;
  mutable std::deque<std::unique_ptr<Entry>> queue_;
  mutable boost::unordered_flat_map<ByteView, Entry*, contracts::KeyHash> index_;
};

}  // namespace crosscheck::node
