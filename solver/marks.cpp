#include "solver/marks.h"

#include <oneapi/tbb/parallel_for.h>

#include "contracts/scoring/leaves.h"

namespace crosscheck::solver {

scoring::Marks mark_row(const scoring::Matrix& matrix, uint32_t row, const Sums& sums) {
  return scoring::mark(matrix.rule, preset_full_consistency,
                       scoring::RowSummary::of(matrix.stakes[row], matrix.row(row)), sums);
}

std::vector<scoring::Marks> mark_rows(const scoring::Matrix& matrix, const scoring::Factors& factors) {
  std::vector<scoring::Marks> marks(matrix.rows());
  tbb::parallel_for(uint32_t{0}, matrix.rows(), [&](uint32_t row) {
    if (const auto node = scoring::row_error_node(matrix, factors, row)) marks[row] = mark_row(matrix, row, node->sums);
  });
  return marks;
}

}  // namespace crosscheck::solver
