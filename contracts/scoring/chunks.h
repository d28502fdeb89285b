#pragma once

#include "contracts/scoring/leaves.h"
#include "crosscheck/v1/factors.pb.h"

namespace crosscheck::scoring {

/// A power of two, so that every chunk is a node of its matrix's tree. A chunk is at most 256 KiB.
inline constexpr uint32_t rows_per_chunk = 1024;

/// What the chain knows of a bid's U or V.
struct MatrixRoot {
  SumNode node;
  uint32_t rows = 0;
  /// Factors in a row.
  uint32_t width = 0;

  uint32_t chunks() const { return (rows + rows_per_chunk - 1) / rows_per_chunk; }
  friend bool operator==(const MatrixRoot&, const MatrixRoot&) = default;
};

LeafRange chunk_rows(uint64_t rows, uint32_t index);

/// `tree` is the factor tree over `factors`.
v1::FactorChunk make_chunk(const SumTree& tree, std::span<const int32_t> factors, uint32_t index);

/// Passes only if the chunk's rows are in range and rebuild their part of the root, sums included.
Verdict check_chunk(const MatrixRoot& root, const v1::FactorChunk& chunk);

}  // namespace crosscheck::scoring
