#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <vector>

#include "core/ids.h"

namespace crosscheck::contracts {

/// The state at one moment. A disk fault throws.
class StateReader {
 public:
  virtual ~StateReader() = default;
  /// No stored value is empty, as ICS-23 demands.
  virtual std::optional<Bytes> get(ByteView key) const = 0;
};

struct Change {
  Bytes key;
  /// Nothing erases the key, which may be absent already.
  std::optional<Bytes> value;
};

/// In order of key, each key once.
using Changes = std::vector<Change>;

/// Lets a hash table with Bytes keys be searched by ByteView.
struct KeyHash {
  using is_transparent = void;
  size_t operator()(ByteView key) const { return table_hash(key); }
};

/// Changes over another state, which stays as it is. A draft that is dropped has changed nothing.
class StateDraft final : public StateReader {
 public:
  explicit StateDraft(const StateReader& base) : base_(&base) {}
  StateDraft(const StateDraft&) = delete;
  StateDraft& operator=(const StateDraft&) = delete;

  std::optional<Bytes> get(ByteView key) const override;
  void put(ByteView key, Bytes value);
  void erase(ByteView key);

  /// A draft over this one.
  StateDraft nested() const { return StateDraft(static_cast<const StateReader&>(*this)); }
  /// Takes over the changes of a draft that was made over this one.
  void keep(StateDraft& draft);
  /// Leaves this draft with none.
  Changes take_changes();

 private:
  const StateReader* base_;
  boost::unordered_flat_map<Bytes, std::optional<Bytes>, KeyHash, std::equal_to<>> changes_;
};

/// A whole state in memory.
class MemoryState final : public StateReader {
 public:
  using Entries = boost::unordered_flat_map<Bytes, Bytes, KeyHash, std::equal_to<>>;

  std::optional<Bytes> get(ByteView key) const override;
  void apply(const Changes& changes);
  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

}  // namespace crosscheck::contracts
