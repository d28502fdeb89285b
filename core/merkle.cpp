#include "core/merkle.h"

#include "core/tree_shape.h"

namespace crosscheck::merkle {
namespace {

Hash parent_hash(const Hash& left, const Hash& right) {
  return Hasher().add_integer(uint8_t{1}).add(left).add(right).finish();
}

}  // namespace

Hash root(std::span<const Hash> leaf_hashes) {
  if (leaf_hashes.empty()) return sha256({});
  if (leaf_hashes.size() == 1) return leaf_hashes.front();
  const uint64_t split = LeafRange{0, leaf_hashes.size()}.left().last;
  return parent_hash(root(leaf_hashes.first(split)), root(leaf_hashes.subspan(split)));
}

std::vector<Hash> prove(std::span<const Hash> leaf_hashes, uint64_t index) {
  std::vector<Hash> proof;
  for (const LeafRange sibling : siblings_of({index, index + 1}, leaf_hashes.size())) {
    proof.push_back(root(leaf_hashes.subspan(sibling.first, sibling.size())));
  }
  return proof;
}

bool verify(const Hash& root, uint64_t leaves, uint64_t index, const Hash& leaf_hash, std::span<const Hash> proof) {
  if (index >= leaves) return false;
  const std::vector<LeafRange> siblings = siblings_of({index, index + 1}, leaves);
  if (siblings.size() != proof.size()) return false;
  Hash hash = leaf_hash;
  for (size_t level = 0; level < proof.size(); ++level) {
    hash = siblings[level].first > index ? parent_hash(hash, proof[level]) : parent_hash(proof[level], hash);
  }
  return hash == root;
}

}  // namespace crosscheck::merkle
