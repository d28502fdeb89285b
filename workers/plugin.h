#pragma once

#include <memory>

#include "solver/algorithm.h"

namespace crosscheck::workers {

/// An algorithm that another program runs, serving solver.proto at HOST:PORT. What it returns is checked and rounded
/// like any other algorithm's, so a faulty program can lose a contest but not a bond.
std::shared_ptr<solver::Algorithm> plugin_algorithm(const std::string& address);

}  // namespace crosscheck::workers
