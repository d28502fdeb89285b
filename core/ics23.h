#pragma once

#include <vector>

#include "core/hash.h"
#include "cosmos/ics23/v1/proofs.pb.h"

/// The hashes and proofs of ICS-23's SmtSpec. A key's path is its SHA-256, read from the highest bit. An empty subtree
/// hashes to zeros, and one that holds a single leaf hashes to that leaf.
namespace crosscheck::ics23 {

using Proof = cosmos::ics23::v1::CommitmentProof;
using ExistenceProof = cosmos::ics23::v1::ExistenceProof;

Hash leaf_hash(const Hash& path, ByteView value);
Hash fork_hash(const Hash& left, const Hash& right);

/// One fork on the way from the root to a leaf.
struct Step {
  bool goes_right = false;
  Hash sibling;
};

/// `steps` start at the root.
ExistenceProof existence_proof(ByteView key, ByteView value, std::span<const Step> steps);

Verdict verify_presence(const Proof& proof, const Hash& root, ByteView key, ByteView value);
Verdict verify_absence(const Proof& proof, const Hash& root, ByteView key);

}  // namespace crosscheck::ics23
