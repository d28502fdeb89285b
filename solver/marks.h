#pragma once

#include <vector>

#include "contracts/scoring/grade.h"

namespace crosscheck::solver {

/// The consistency that earns a full grade under paper scoring, in millionths, as every preset has it.
inline constexpr uint64_t preset_full_consistency = uint64_t{10} * scoring::full_grade;

/// From the sums of the row's subtree of the error tree.
scoring::Marks mark_row(const scoring::Matrix& matrix, uint32_t row, const Sums& sums);
/// Every row's grade and consistency, as the chain would give them. A row whose error overflows earns nothing.
std::vector<scoring::Marks> mark_rows(const scoring::Matrix& matrix, const scoring::Factors& factors);

/// From 0 to 1.
inline double grade_of(const scoring::Marks& marks) { return static_cast<double>(marks.grade) / scoring::full_grade; }

}  // namespace crosscheck::solver
