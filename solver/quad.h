#pragma once

#include <cstddef>

namespace crosscheck::solver {

inline constexpr size_t quad_lanes = 4;

/// Four floats that are added or multiplied at once. GCC and Clang compile this for any processor.
using Quad = float __attribute__((vector_size(quad_lanes * sizeof(float))));

}  // namespace crosscheck::solver
