#pragma once

#include <functional>

namespace crosscheck::solver {

/// Joins the ranks that mpirun started. The first runs `program`, with a default_algorithm() that shares each search
/// between them all. The others do their share until it ends. Gives the exit status.
int run_across_ranks(const std::function<int()>& program);

}  // namespace crosscheck::solver
