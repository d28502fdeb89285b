#include "solver/kernels.h"

#include <algorithm>
#include <cmath>

// Tiles are arrays of vectors, which instruction sets of unknown vector length cannot express.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solver/kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// std::array drops the alignment attributes of vector types, hence the plain arrays.
// NOLINTBEGIN(modernize-avoid-c-arrays)
HWY_BEFORE_NAMESPACE();
namespace crosscheck::solver::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, padded_rank>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr size_t lanes = hn::MaxLanes(floats);

// As many rows of a Gram matrix as the register file can sum at once.
constexpr size_t tile_rows = lanes == 16 ? 16 : 8;
// Few enough observations that their rows stay in the first-level cache from tile to tile.
constexpr size_t block_observations = 64;
constexpr size_t prefetch_distance = 24;
// Unneeded factors decay geometrically, and would end as subnormal numbers, which are slow.
constexpr float negligible_factor = 1e-8F;
// How far one addition's rounding can move an eigenvalue of a Gram matrix, as a share of the diagonal.
constexpr float rounding_per_addition = padded_rank * 0x1p-24F;

// The lower triangle of the Gram matrix, then a row each for the right-hand side and for the
// present estimate of the solution.
constexpr size_t right_side = padded_rank;
constexpr size_t estimate = right_side + 1;
using NormalEquations = std::array<PaddedRow, estimate + 1>;

// Observations to sum, and how many may be read from `first` on, for prefetching.
struct Block {
  const Observation* first;
  size_t count;
  size_t readable;
  bool starts_sum;
};

template <size_t Row, size_t Column>
HWY_INLINE void add_tile(const Block& block, const PaddedRow* HWY_RESTRICT fixed, NormalEquations& equations) {
  // The last tile of each column also sums the right-hand side, which is the row below it.
  constexpr bool sums_right_side = Row + tile_rows == padded_rank;
  constexpr size_t height = tile_rows + (sums_right_side ? 1 : 0);
  Vector sums[height];
#pragma GCC unroll 17
  for (size_t r = 0; r < height; ++r) sums[r] = hn::Zero(floats);
  for (size_t i = 0; i < block.count; ++i) {
    if constexpr (Row == 0 && Column == 0) {
      hwy::Prefetch(fixed + block.first[std::min(i + prefetch_distance, block.readable - 1)].other);
    }
    const float* y = fixed[block.first[i].other].data();
    const Vector part = hn::Load(floats, y + Column);
#pragma GCC unroll 16
    for (size_t r = 0; r < tile_rows; ++r) {
      sums[r] = hn::MulAdd(part, hn::Set(floats, y[Row + r]), sums[r]);
    }
    if constexpr (sums_right_side) {
      sums[tile_rows] = hn::MulAdd(part, hn::Set(floats, block.first[i].target), sums[tile_rows]);
    }
  }
#pragma GCC unroll 17
  for (size_t r = 0; r < height; ++r) {
    // Adding whole blocks keeps a long sum's rounding error small.
    float* total = &equations[Row + r][Column];
    hn::Store(block.starts_sum ? sums[r] : hn::Add(sums[r], hn::Load(floats, total)), floats, total);
  }
}

// Covers the lower triangle with tiles.
template <size_t Row = 0, size_t Column = 0>
HWY_INLINE void add_block(const Block& block, const PaddedRow* fixed, NormalEquations& equations) {
  add_tile<Row, Column>(block, fixed, equations);
  if constexpr (Column + lanes < Row + tile_rows) {
    add_block<Row, Column + lanes>(block, fixed, equations);
  } else if constexpr (Row + tile_rows < padded_rank) {
    add_block<Row + tile_rows, 0>(block, fixed, equations);
  }
}

// Sums the first `count` of the observations.
void sum_equations(std::span<const Observation> observations, size_t count, const PaddedRow* fixed,
                   NormalEquations& equations) {
  for (size_t done = 0; done == 0 || done < count; done += block_observations) {
    add_block({.first = observations.data() + done,
               .count = std::min(block_observations, count - done),
               .readable = observations.size() - done,
               .starts_sum = done == 0},
              fixed, equations);
  }
}

// Each round of taking even lanes, then odd ones, rotates the bits of an element's index by one.
HWY_INLINE void transpose([[maybe_unused]] Vector* square) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (size_t round = 1; round < lanes; round *= 2) {
    Vector next[lanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes / 2; ++i) {
      next[i] = hn::ConcatEven(floats, square[(2 * i) + 1], square[2 * i]);
      next[(lanes / 2) + i] = hn::ConcatOdd(floats, square[(2 * i) + 1], square[2 * i]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < lanes; ++i) square[i] = next[i];
  }
#endif
}

HWY_INLINE Vector flush_negligible(Vector value) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(value), hn::Set(floats, negligible_factor)), value);
}

// A 16 x 16 system is too small to vectorise well, so a batch solves one system in each lane.
class Batch {
 public:
  void set(size_t lane, const Regressions& regressions, size_t index, const PaddedRow* fixed, const PaddedRow& row) {
    const size_t start = regressions.starts[index];
    const size_t count = regressions.starts[index + 1] - start;
    sum_equations(regressions.observations.subspan(start), count, fixed, equations_[lane]);
    const size_t additions = std::min(count, block_observations) + (count / block_observations) + padded_rank;
    damping_shares_[lane] = rounding_per_addition * static_cast<float>(additions);
    ridges_[lane] = regressions.ridges[index];
    equations_[lane][estimate] = row;
  }

  void clear(size_t lane) {
    equations_[lane] = {};
    ridges_[lane] = 1;
    damping_shares_[lane] = 0;
  }

  RefitSums refit(float relaxation) {
    spread_over_lanes();
    const double added_by_damping = damp();
    decompose();
    RefitSums sums = step(relaxation);
    sums.explained -= added_by_damping;
    return sums;
  }

  const PaddedRow& row(size_t lane) const { return equations_[lane][estimate]; }

 private:
  void spread_over_lanes() {
    for (size_t column = 0; column < padded_rank; column += lanes) {
      for (size_t r = column; r <= estimate; ++r) spread(r, column);
    }
  }

  HWY_INLINE void spread(size_t r, size_t column) {
    Vector square[lanes];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < lanes; ++lane) {
      square[lane] = hn::Load(floats, &equations_[lane][r][column]);
    }
    transpose(square);
#pragma GCC unroll 16
    for (size_t i = 0; i < lanes; ++i) system_[r][column + i] = square[i];
  }

  // Where many observations are alike and the ridge is small, rounding can leave a system indefinite. A penalty
  // m |x - estimate|^2 that just outweighs the rounding prevents that, and vanishes at the optimum. Returns the sum of
  // its constant terms.
  double damp() {
    const Vector share = hn::Load(floats, damping_shares_.data());
    Vector constants = hn::Zero(floats);
    for (size_t j = 0; j < padded_rank; ++j) {
      const Vector damping = hn::Mul(share, system_[j][j]);
      const Vector pull = hn::Mul(damping, system_[estimate][j]);
      system_[j][j] = hn::Add(system_[j][j], damping);
      system_[right_side][j] = hn::Add(system_[right_side][j], pull);
      constants = hn::MulAdd(pull, system_[estimate][j], constants);
    }
    return hn::GetLane(hn::SumOfLanes(floats, constants));
  }

  // Gram + ridge = L D L^T. Leaves L below the diagonal, D on it, and L^-1 b as the right side.
  void decompose() {
    const Vector ridge = hn::Load(floats, ridges_.data());
#pragma GCC unroll 16
    for (size_t j = 0; j < padded_rank; ++j) {
      Vector lower[padded_rank];
#pragma GCC unroll 16
      for (size_t k = 0; k < j; ++k) lower[k] = hn::Mul(system_[j][k], inverse_pivots_[k]);
#pragma GCC unroll 1
      for (size_t i = j; i <= right_side; ++i) {
        Vector sum = system_[i][j];
#pragma GCC unroll 16
        for (size_t k = 0; k < j; ++k) sum = hn::NegMulAdd(system_[i][k], lower[k], sum);
        system_[i][j] = sum;
      }
#pragma GCC unroll 16
      for (size_t k = 0; k < j; ++k) system_[j][k] = lower[k];
      system_[j][j] = hn::Add(system_[j][j], ridge);
      inverse_pivots_[j] = hn::Div(hn::Set(floats, 1), system_[j][j]);
    }
  }

  // A row's loss exceeds the optimum's by |D^1/2 L^T (optimum - x)|^2, which gives the gain
  // without a difference of two large sums.
  RefitSums step(float relaxation) {
    const Vector* x = system_[estimate];
    Vector to_optimum[padded_rank];
    Vector excess = hn::Zero(floats);
    Vector explained = hn::Zero(floats);
#pragma GCC unroll 16
    for (size_t done = 0; done < padded_rank; ++done) {
      const size_t j = padded_rank - 1 - done;
      const Vector scaled = hn::Mul(system_[right_side][j], inverse_pivots_[j]);
      explained = hn::MulAdd(scaled, system_[right_side][j], explained);
      Vector gap = hn::Sub(scaled, x[j]);
      Vector later = hn::Zero(floats);
#pragma GCC unroll 16
      for (size_t i = padded_rank - 1; i > j; --i) {
        gap = hn::NegMulAdd(system_[i][j], x[i], gap);
        later = hn::MulAdd(system_[i][j], to_optimum[i], later);
      }
      excess = hn::MulAdd(hn::Mul(gap, gap), system_[j][j], excess);
      to_optimum[j] = hn::Sub(gap, later);
    }
    for (size_t column = 0; column < padded_rank; column += lanes) {
      Vector square[lanes];
      for (size_t i = 0; i < lanes; ++i) {
        square[i] = flush_negligible(hn::MulAdd(hn::Set(floats, relaxation), to_optimum[column + i], x[column + i]));
      }
      transpose(square);
      for (size_t lane = 0; lane < lanes; ++lane) {
        hn::Store(square[lane], floats, &equations_[lane][estimate][column]);
      }
    }
    const double before = hn::GetLane(hn::SumOfLanes(floats, excess));
    const double after = before * (1 - relaxation) * (1 - relaxation);
    return {.gain = before - after, .explained = hn::GetLane(hn::SumOfLanes(floats, explained)) - after};
  }

  NormalEquations equations_[lanes];
  PaddedRow ridges_;
  PaddedRow damping_shares_;
  Vector system_[estimate + 1][padded_rank];
  Vector inverse_pivots_[padded_rank];
};

RefitSums refit_rows_for_target(const Regressions& regressions, std::span<const PaddedRow> fixed, float relaxation,
                                std::span<PaddedRow> rows) {
  RefitSums total;
  Batch batch;
  for (size_t first = 0; first < rows.size(); first += lanes) {
    const size_t count = std::min(lanes, rows.size() - first);
    for (size_t lane = 0; lane < count; ++lane) {
      batch.set(lane, regressions, first + lane, fixed.data(), rows[first + lane]);
    }
    for (size_t lane = count; lane < lanes; ++lane) batch.clear(lane);
    total += batch.refit(relaxation);
    for (size_t lane = 0; lane < count; ++lane) rows[first + lane] = batch.row(lane);
  }
  return total;
}

Gram penalty_gram_for_target(std::span<const PaddedRow> rows, std::span<const float> ridges) {
  std::array<Observation, block_observations> in_order;
  for (uint32_t i = 0; i < block_observations; ++i) in_order[i].other = i;
  Gram gram{};
  std::array<PaddedRow, block_observations> scaled;
  NormalEquations sums;
  for (size_t first = 0; first < rows.size(); first += block_observations) {
    const size_t count = std::min(block_observations, rows.size() - first);
    for (size_t i = 0; i < count; ++i) {
      const Vector scale = hn::Set(floats, std::sqrt(ridges[first + i]));
      for (size_t column = 0; column < padded_rank; column += lanes) {
        hn::Store(hn::Mul(scale, hn::Load(floats, &rows[first + i][column])), floats, &scaled[i][column]);
      }
    }
    sum_equations(in_order, count, scaled.data(), sums);
    for (size_t r = 0; r < padded_rank; ++r) {
      for (size_t c = 0; c <= r; ++c) gram[r][c] += sums[r][c];
    }
  }
  return gram;
}

void transform_rows_for_target(const Square& transform, std::span<PaddedRow> rows) {
  for (PaddedRow& row : rows) {
    const PaddedRow old = row;
    for (size_t column = 0; column < padded_rank; column += lanes) {
      Vector sum = hn::Zero(floats);
#pragma GCC unroll 16
      for (size_t k = 0; k < padded_rank; ++k) {
        sum = hn::MulAdd(hn::Set(floats, old[k]), hn::Load(floats, &transform[k][column]), sum);
      }
      hn::Store(flush_negligible(sum), floats, &row[column]);
    }
  }
}

}  // namespace
}  // namespace crosscheck::solver::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace crosscheck::solver {

HWY_EXPORT(refit_rows_for_target);
HWY_EXPORT(penalty_gram_for_target);
HWY_EXPORT(transform_rows_for_target);

RefitSums refit_rows(const Regressions& regressions, std::span<const PaddedRow> fixed, float relaxation,
                     std::span<PaddedRow> rows) {
  return HWY_DYNAMIC_DISPATCH(refit_rows_for_target)(regressions, fixed, relaxation, rows);
}

Gram penalty_gram(std::span<const PaddedRow> rows, std::span<const float> ridges) {
  return HWY_DYNAMIC_DISPATCH(penalty_gram_for_target)(rows, ridges);
}

void transform_rows(const Square& transform, std::span<PaddedRow> rows) {
  HWY_DYNAMIC_DISPATCH(transform_rows_for_target)(transform, rows);
}

}  // namespace crosscheck::solver
#endif
