#pragma once

#include <cstdint>
#include <random>

namespace crosscheck::lab {

using Random = std::mt19937_64;

/// From 0 up to 1.
inline double draw_share(Random& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }
/// -1, 0 or 1.
inline int8_t draw_vote(Random& random) { return static_cast<int8_t>(static_cast<int>(random() % 3) - 1); }

}  // namespace crosscheck::lab
