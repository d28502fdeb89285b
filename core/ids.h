#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>

#include "core/bytes.h"
#include "core/error.h"

namespace crosscheck {

/// A keyed hash for tables whose keys a stranger can choose. It differs from one process to the next.
size_t table_hash(ByteView bytes);

/// A fixed number of bytes with a type of their own.
template <class Tag, size_t length = 32>
struct FixedBytes {
  static constexpr size_t size = length;
  std::array<unsigned char, length> bytes{};

  /// Nothing unless `view` has the right length.
  static std::optional<FixedBytes> parse(ByteView view) {
    if (view.size() != length) return std::nullopt;
    return load<FixedBytes>(view);
  }

  /// For bytes whose length has been checked already.
  static FixedBytes of(ByteView view) {
    invariant(view.size() == length, "an id has its full length");
    return load<FixedBytes>(view);
  }

  ByteView view() const { return view_of(std::span(bytes)); }
  Bytes str() const { return Bytes(view()); }
  std::string hex() const { return to_hex(view()); }

  friend bool operator==(const FixedBytes& left, const FixedBytes& right) { return left.view() == right.view(); }
  friend auto operator<=>(const FixedBytes& left, const FixedBytes& right) { return left.view() <=> right.view(); }
  friend size_t hash_value(const FixedBytes& id) { return table_hash(id.view()); }
};

using Hash = FixedBytes<struct HashTag>;
/// A BIP-340 public key: an account's, or a producer's signing key.
using Address = FixedBytes<struct AddressTag>;
using Signature = FixedBytes<struct SignatureTag, 64>;
using TransactionId = FixedBytes<struct TransactionTag>;
/// The SHA-256 of an item's document.
using ItemId = FixedBytes<struct ItemTag>;

/// A block's place in the chain. Genesis is 0.
struct Height {
  uint64_t value = 0;

  friend auto operator<=>(Height, Height) = default;
  friend Height operator+(Height height, uint64_t blocks) { return {height.value + blocks}; }
};

}  // namespace crosscheck

template <class Tag, size_t length>
struct std::hash<crosscheck::FixedBytes<Tag, length>> {
  size_t operator()(const crosscheck::FixedBytes<Tag, length>& id) const { return hash_value(id); }
};
