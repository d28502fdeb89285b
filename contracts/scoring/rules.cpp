#include "contracts/scoring/rules.h"

#include <algorithm>

namespace crosscheck::scoring {
namespace {

/// Votes past this many share the weight of this many, so that junk in bulk cannot bend the model.
constexpr uint32_t fully_weighted_votes = 128;
/// Lambda's terms count stakes in hundredths of a token, which leaves room for billions of voters.
constexpr uint64_t stake_unit = Amount::units_per_token / 100;
/// 0.1, to the nearest 2^-16.
constexpr uint64_t paper_lambda = 6554;

}  // namespace

uint64_t weight(v1::Scoring rule, Amount stake, uint32_t votes) {
  if (rule == v1::SCORING_PAPER || votes <= fully_weighted_votes) return stake.units;
  return stake.scaled(fully_weighted_votes, votes).units;
}

uint64_t lambda_term(Amount stake, uint32_t votes) {
  const uint64_t root_of_votes = square_root(__uint128_t{votes} << (2 * factor_bits));
  return stake.units / stake_unit * weight(v1::SCORING_HELD_OUT, stake, votes) * root_of_votes /
         Amount::units_per_token;
}

uint64_t lambda(v1::Scoring rule, uint64_t term_sum, Amount total_stake) {
  if (rule == v1::SCORING_PAPER) return paper_lambda;
  return term_sum / std::max<uint64_t>(1, total_stake.units / stake_unit);
}

std::vector<uint8_t> deal_folds(v1::Scoring rule, const Hash& seed, uint32_t row, uint32_t votes) {
  std::vector<uint8_t> folds(votes);
  if (rule == v1::SCORING_PAPER) return folds;
  static const Hasher tag = Hasher::tagged("crosscheck/folds");
  HashStream stream(Hasher(tag).add(seed).add_integer(row).finish());
  for (uint32_t position = 0; position < votes; ++position) {
    folds[position] = position % held_out_folds;
    std::swap(folds[position], folds[stream.below(position + 1)]);
  }
  return folds;
}

uint64_t square_root(__uint128_t value) {
  // Newton's method falls steadily to the answer from any start above it.
  if (value == 0) return 0;
  __uint128_t root = __uint128_t{1} << ((std::bit_width(value) + 1) / 2);
  for (__uint128_t next = (root + value / root) / 2; next < root; next = (root + value / root) / 2) root = next;
  return static_cast<uint64_t>(root);
}

}  // namespace crosscheck::scoring
