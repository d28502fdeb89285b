#pragma once

#include <cstddef>
#include <optional>

#include "solver/kernels.h"

namespace crosscheck::solver {

/// U T and V T^-T predict what U and V predict, for any invertible T. Alternating steps find the T
/// with the least penalty only slowly; this is that T.
struct Rebalancing {
  Square for_u{};
  Square for_v{};
};

/// Takes the penalty Gram matrices of U and V. Afterwards the two are equal and diagonal, with the
/// strongest component first. Gives nothing where the factors are too near zero to tell.
std::optional<Rebalancing> find_rebalancing(const Gram& of_u, const Gram& of_v, size_t rank);

}  // namespace crosscheck::solver
