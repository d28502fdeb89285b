#pragma once

#include <vector>

#include "core/hash.h"

/// RFC 6962 Merkle trees.
namespace crosscheck::merkle {

/// Ready for a leaf's bytes.
inline Hasher leaf_hasher() { return Hasher().add_integer(uint8_t{0}); }
inline Hash leaf_hash(ByteView leaf) { return leaf_hasher().add(leaf).finish(); }

Hash root(std::span<const Hash> leaf_hashes);
std::vector<Hash> prove(std::span<const Hash> leaf_hashes, uint64_t index);
bool verify(const Hash& root, uint64_t leaves, uint64_t index, const Hash& leaf_hash, std::span<const Hash> proof);

}  // namespace crosscheck::merkle
