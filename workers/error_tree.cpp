#include "workers/error_tree.h"

#include <tbb/parallel_for.h>

namespace crosscheck::workers {

ErrorTree::ErrorTree(uint32_t rows, Leaves leaves) : leaves_(std::move(leaves)), row_nodes_(rows) {
  tbb::parallel_for(uint32_t{0}, rows,
                    [this](uint32_t row) { row_nodes_[row] = scoring::error_node_over(leaves_(row)); });
  if (auto present = scoring::all_present(row_nodes_))
    top_ = SumTree::build(scoring::error_tree(), std::move(*present));
  if (top_) row_nodes_ = {};
}

std::vector<MaybeNode> ErrorTree::nodes(std::optional<uint32_t> row, std::span<const LeafRange> ranges) const {
  const std::vector<MaybeNode> votes = row ? leaves_(*row) : std::vector<MaybeNode>();
  std::vector<MaybeNode> nodes;
  for (const LeafRange range : ranges) {
    if (!row && top_) {
      nodes.emplace_back(top_->node(range));
    } else {
      nodes.push_back(scoring::error_node_over(std::span(row ? votes : row_nodes_).subspan(range.first, range.size())));
    }
  }
  return nodes;
}

v1::Claim ErrorTree::claim(uint64_t cycle, uint32_t row) const {
  const LeafRange leaf{row, row + 1};
  v1::Claim claim;
  claim.set_cycle(cycle);
  claim.set_row(row);
  claim.set_node(top_.value().encode({&leaf, 1}));
  claim.set_proof(top_.value().prove(leaf));
  return claim;
}

}  // namespace crosscheck::workers
