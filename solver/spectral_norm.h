#pragma once

#include "solver/algorithm.h"
#include "solver/sparse_rows.h"

namespace crosscheck::solver {

/// A number that a matrix's largest singular value does not exceed, but for one random start in 10^12. The matrix
/// comes both by row and by column, whole. The ceiling is within about 1 part in 5,000 of the value, unless the matrix
/// is large or the options cut the work short.
double spectral_norm_ceiling(const SparseRows& by_row, const SparseRows& by_column, const Options& options);

}  // namespace crosscheck::solver
