#pragma once

#include <vector>

#include "core/amount.h"
#include "core/hash.h"
#include "crosscheck/v1/genesis.pb.h"

/// The arithmetic of scoring, in integers. The judge, the solver and the validator all use this one copy.
namespace crosscheck::scoring {

inline constexpr uint32_t min_row_votes = 10;
inline constexpr uint32_t max_row_votes = 10'000;
inline constexpr uint32_t max_rank = 16;
inline constexpr uint32_t held_out_folds = 4;

/// Factors, predictions and lambda are whole multiples of 2^-16.
inline constexpr int factor_bits = 16;
/// No factor may be larger than this, in those units: 128.
inline constexpr int32_t max_factor = int32_t{1} << 23;
/// Errors, norms and the RSBE are whole multiples of 2^-24.
inline constexpr int error_bits = 24;
/// Grades and consistencies are in millionths.
inline constexpr uint32_t full_grade = 1'000'000;

/// How many pairs of factor matrices a solution has. Under held-out scoring, model f is fitted to the votes outside
/// fold f. Under paper scoring the one model is fitted to every vote, and every vote's fold is 0.
inline uint32_t model_count(v1::Scoring rule) { return rule == v1::SCORING_PAPER ? 1 : held_out_folds; }
inline bool is_fitted_to(v1::Scoring rule, uint32_t model, uint32_t fold) {
  return rule == v1::SCORING_PAPER || model != fold;
}

/// The weight of each of a voter's votes, in millionths.
uint64_t weight(v1::Scoring rule, Amount stake, uint32_t votes);

/// One voter's part in the sum that lambda comes from.
uint64_t lambda_term(Amount stake, uint32_t votes);
uint64_t lambda(v1::Scoring rule, uint64_t term_sum, Amount total_stake);

/// The fold of each of a row's votes: an even deal, shuffled by the seed.
std::vector<uint8_t> deal_folds(v1::Scoring rule, const Hash& seed, uint32_t row, uint32_t votes);

/// Rounded down.
uint64_t square_root(__uint128_t value);

}  // namespace crosscheck::scoring
