#pragma once

#include <openssl/sha.h>

#include "core/ids.h"

namespace crosscheck {

/// SHA-256 of whatever is added. A copy carries on from the same point.
class Hasher {
 public:
  Hasher();

  /// BIP-340's tagged hash: it starts with SHA-256(tag) twice. Keep one in a static and copy it, and the tag is free.
  static Hasher tagged(std::string_view tag);

  Hasher& add(ByteView bytes);

  template <class Tag, size_t length>
  Hasher& add(const FixedBytes<Tag, length>& id) {
    return add(id.view());
  }

  /// Little-endian, at the integer's own width.
  template <std::integral T>
  Hasher& add_integer(T value) {
    return add(view_of(std::span(&value, 1)));
  }

  /// For a field of varying length: 4 bytes of length come first.
  Hasher& add_sized(ByteView bytes) { return add_integer(static_cast<uint32_t>(bytes.size())).add(bytes); }

  /// Ends this hasher.
  Hash finish();

 private:
  SHA256_CTX context_{};
};

/// Untagged, for formats that others define.
inline Hash sha256(ByteView bytes) { return Hasher().add(bytes).finish(); }

/// An endless stream of numbers that a seed fixes: the hashes of (seed, 0), (seed, 1)... cut into 8-byte integers.
class HashStream {
 public:
  explicit HashStream(const Hash& seed) : seed_(seed) {}

  /// The next integer times `bound`, divided by 2^64.
  uint64_t below(uint64_t bound);

 private:
  Hash seed_;
  Hash block_;
  uint64_t drawn_ = 0;
};

}  // namespace crosscheck
