#pragma once

#include "solver/algorithm.h"

namespace crosscheck::solver {

/// No solution of any rank has a lower RSBE than this, even with the judge's rounding. Any factors of the matrix's
/// shape give a true bound, and better ones a closer one. It rests on a random start, and is wrong for fewer than one
/// start in 10^11.
///
/// It uses the options' threads and seed. At their deadline or stop it settles for a looser bound, or for 0.
double rsbe_lower_bound(const scoring::Matrix& matrix, const scoring::Factors& factors, const Options& options = {});

}  // namespace crosscheck::solver
