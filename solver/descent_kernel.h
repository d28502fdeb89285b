#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "solver/kernels.h"

namespace crosscheck::solver {

/// SBSVD tries this many betas at once. A row of U or V holds each factor once for each, side by side, and is padded
/// with zeros to whole cache lines.
inline constexpr size_t betas_at_once = 4;

constexpr size_t lines_for_rank(size_t rank) { return ((rank * betas_at_once) + padded_rank - 1) / padded_rank; }

struct DescentStep {
  uint32_t row;
  uint32_t column;
  float vote;
  float weight;
};

struct DescentPass {
  std::span<const DescentStep> steps;
  size_t rank;
  float learning_rate;
  std::array<float, betas_at_once> betas;
};

/// Takes each step in turn: with e = weight (vote - u . v), u gains learning_rate (e v - beta u), and v likewise. The
/// paper prints the squared error for e, which has no sign and is not the gradient.
void descend(const DescentPass& pass, std::span<PaddedRow> u, std::span<PaddedRow> v);

}  // namespace crosscheck::solver
