#include "contracts/scoring/chunks.h"

#include <algorithm>

namespace crosscheck::scoring {

LeafRange chunk_rows(uint64_t rows, uint32_t index) {
  const uint64_t first = uint64_t{index} * rows_per_chunk;
  return {first, std::min(first + rows_per_chunk, rows)};
}

v1::FactorChunk make_chunk(const SumTree& tree, std::span<const int32_t> factors, uint32_t index) {
  const LeafRange rows = chunk_rows(tree.leaves(), index);
  const size_t width = factors.size() / tree.leaves();
  v1::FactorChunk chunk;
  chunk.set_root(tree.root().hash.str());
  chunk.set_index(index);
  chunk.set_factors(Bytes(view_of(factors.subspan(rows.first * width, rows.size() * width))));
  chunk.set_proof(tree.prove(rows));
  return chunk;
}

Verdict check_chunk(const MatrixRoot& root, const v1::FactorChunk& chunk) {
  if (chunk.root() != root.node.hash.view() || chunk.index() >= root.chunks()) {
    return reject(Code::out_of_range, "chunk {} is no part of this matrix", chunk.index());
  }
  const LeafRange rows = chunk_rows(root.rows, chunk.index());
  if (chunk.factors().size() != rows.size() * root.width * sizeof(int32_t)) {
    return reject(Code::malformed, "chunk {} must hold {} rows of {} factors", chunk.index(), rows.size(), root.width);
  }
  const auto factors = unpack<int32_t>(chunk.factors());
  std::vector<SumNode> leaves;
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto leaf = factor_leaf(std::span(factors).subspan(row * root.width, root.width));
    if (!leaf) return reject(Code::out_of_range, "row {} has a factor beyond 128", rows.first + row);
    leaves.push_back(*leaf);
  }
  const auto node = factor_tree().reduce(leaves);
  if (!node || !factor_tree().verify(root.node, root.rows, rows, *node, chunk.proof())) {
    return reject(Code::bad_proof, "chunk {} does not rebuild the matrix's root", chunk.index());
  }
  return {};
}

}  // namespace crosscheck::scoring
