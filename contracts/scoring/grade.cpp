#include "contracts/scoring/grade.h"

#include <algorithm>

#include "contracts/scoring/leaves.h"

namespace crosscheck::scoring {
namespace {

/// A perfect fit has no finite consistency.
constexpr uint64_t max_consistency = uint64_t{1'000'000'000} * full_grade;

/// One over the mean squared error, in the models fitted to the votes.
uint64_t consistency_of(v1::Scoring rule, const RowSummary& row, int64_t weighted_error) {
  if (weighted_error == 0) return max_consistency;
  const uint32_t fits = rule == v1::SCORING_PAPER ? 1 : held_out_folds - 1;
  // The weight is in millionths, and so the result is.
  const __int128_t weights = __int128_t{weight(rule, row.stake, row.votes)} * row.votes * fits;
  return static_cast<uint64_t>(std::min<__int128_t>((weights << error_bits) / weighted_error, max_consistency));
}

/// The correlation of votes with predictions, less what chance gives, over the span from no grade to a full one.
uint32_t held_out_grade(const RowSummary& row, const Sums& sums) {
  const __int128_t votes = row.votes;
  const __int128_t predictions = sums[prediction];
  const __int128_t bound = votes << factor_bits;
  if (predictions > bound || predictions < -bound || sums[prediction_square] > bound << factor_bits ||
      sums[prediction_times_vote] > bound) {
    return 0;
  }
  // B, Q and C, each times the number of votes.
  const __int128_t vote_spread = votes * row.vote_square_sum - __int128_t{row.vote_sum} * row.vote_sum;
  const __int128_t prediction_spread = votes * sums[prediction_square] - predictions * predictions;
  const __int128_t covariance = votes * sums[prediction_times_vote] - predictions * row.vote_sum;
  if (vote_spread <= 0 || prediction_spread < 0 || covariance <= 0) return 0;

  constexpr int damping_bits = 12;
  const __int128_t damped = prediction_spread + ((votes * votes) << (2 * factor_bits - damping_bits));
  const __int128_t correlation = covariance * full_grade / square_root(vote_spread * damped);
  const __int128_t chance = (__int128_t{1'250'000} << factor_bits) / square_root(votes << (2 * factor_bits));
  return static_cast<uint32_t>(std::clamp<__int128_t>((correlation - chance) * 5, 0, full_grade));
}

}  // namespace

RowSummary RowSummary::of(Amount stake, std::span<const Cell> votes) {
  RowSummary summary{stake, static_cast<uint32_t>(votes.size())};
  for (const Cell cell : votes) {
    summary.vote_sum += cell.value();
    summary.vote_square_sum += cell.value() == 0 ? 0 : 1;
  }
  return summary;
}

Marks mark(v1::Scoring rule, uint64_t full_consistency, const RowSummary& row, const Sums& sums) {
  if (sums[fitted_error] < 0) return {};
  const uint64_t consistency = consistency_of(rule, row, sums[fitted_error]);
  if (rule != v1::SCORING_PAPER) return {held_out_grade(row, sums), consistency};
  const __uint128_t grade = __uint128_t{consistency} * full_grade / full_consistency;
  return {static_cast<uint32_t>(std::min<__uint128_t>(grade, full_grade)), consistency};
}

Amount reward(const v1::Parameters& parameters, Amount stake, uint32_t grade, Amount total_stake) {
  const Amount graded = stake.scaled(grade, full_grade);
  return std::min(graded.scaled(parameters.max_yield(), full_grade),
                  graded.scaled(parameters.staker_pool(), total_stake.units));
}

}  // namespace crosscheck::scoring
