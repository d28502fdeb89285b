#include "solver/descent_kernel.h"

#include <algorithm>

// The widths below are constants.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/descent_kernel.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace crosscheck::solver::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using DescentTag = hn::CappedTag<float, padded_rank>;
constexpr DescentTag beta_lanes;
constexpr size_t vector_floats = hn::MaxLanes(beta_lanes);
// A vector holds whole factors, or else one beta's part of one.
constexpr size_t stride = std::max(vector_floats, betas_at_once);
constexpr size_t steps_ahead = 8;

// Gives each lane the sum of those with its beta.
HWY_INLINE hn::Vec<DescentTag> sum_by_beta(hn::Vec<DescentTag> sums) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (vector_floats >= 2 * betas_at_once) sums = hn::Add(sums, hn::SwapAdjacentBlocks(sums));
  if constexpr (vector_floats == 4 * betas_at_once) sums = hn::Add(sums, hn::ConcatLowerUpper(beta_lanes, sums, sums));
#endif
  return sums;
}

template <size_t Lines>
void take_steps(const DescentPass& pass, float* all_u, float* all_v, const float* kept_shares) {
  constexpr size_t row_floats = Lines * padded_rank;
  const auto kept = hn::Load(beta_lanes, kept_shares);
  const float learning_rate = pass.learning_rate;
  const std::span<const DescentStep> steps = pass.steps;
  for (size_t index = 0; index < steps.size(); ++index) {
    const DescentStep& later = steps[std::min(index + steps_ahead, steps.size() - 1)];
#pragma GCC unroll 4
    for (size_t i = 0; i < row_floats; i += padded_rank) {
      hwy::Prefetch(all_u + (later.row * row_floats) + i);
      hwy::Prefetch(all_v + (later.column * row_floats) + i);
    }
    const DescentStep step = steps[index];
    float* HWY_RESTRICT u = all_u + (step.row * row_floats);
    float* HWY_RESTRICT v = all_v + (step.column * row_floats);
    auto fit = hn::Mul(hn::Load(beta_lanes, u), hn::Load(beta_lanes, v));
#pragma GCC unroll 16
    for (size_t i = stride; i < row_floats; i += stride)
      fit = hn::MulAdd(hn::Load(beta_lanes, u + i), hn::Load(beta_lanes, v + i), fit);
    const auto pull = hn::Mul(hn::Set(beta_lanes, learning_rate * step.weight),
                              hn::Sub(hn::Set(beta_lanes, step.vote), sum_by_beta(fit)));
#pragma GCC unroll 16
    for (size_t i = 0; i < row_floats; i += stride) {
      const auto old_u = hn::Load(beta_lanes, u + i);
      const auto old_v = hn::Load(beta_lanes, v + i);
      hn::Store(hn::MulAdd(pull, old_v, hn::Mul(kept, old_u)), beta_lanes, u + i);
      hn::Store(hn::MulAdd(pull, old_u, hn::Mul(kept, old_v)), beta_lanes, v + i);
    }
  }
}

void descend_for_target(const DescentPass& pass, float* u, float* v) {
  PaddedRow kept;
  for (size_t i = 0; i < padded_rank; ++i) kept[i] = 1 - (pass.learning_rate * pass.betas[i % betas_at_once]);
  constexpr std::array by_lines{take_steps<1>, take_steps<2>, take_steps<3>, take_steps<4>};
  static_assert(by_lines.size() == lines_for_rank(padded_rank));
  for (size_t first = 0; first < stride; first += vector_floats) {
    by_lines[lines_for_rank(pass.rank) - 1](pass, u + first, v + first, &kept[first]);
  }
}

}  // namespace
}  // namespace crosscheck::solver::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace crosscheck::solver {

HWY_EXPORT(descend_for_target);

void descend(const DescentPass& pass, std::span<PaddedRow> u, std::span<PaddedRow> v) {
  if (!pass.steps.empty()) HWY_DYNAMIC_DISPATCH(descend_for_target)(pass, u.front().data(), v.front().data());
}

}  // namespace crosscheck::solver
#endif
