#include "contracts/scoring/matrix.h"

namespace crosscheck::scoring {

void Matrix::add_row(Amount stake, std::span<const Cell> votes) {
  cells.insert(cells.end(), votes.begin(), votes.end());
  row_starts.push_back(cells.size());
  stakes.push_back(stake);
}

void Matrix::fix(const Hash& fold_seed) {
  uint64_t term_sum = 0;
  Amount total_stake;
  folds.clear();
  folds.reserve(cells.size());
  for (uint32_t index = 0; index < rows(); ++index) {
    const std::vector<uint8_t> dealt = deal_folds(rule, fold_seed, index, votes(index));
    folds.insert(folds.end(), dealt.begin(), dealt.end());
    term_sum += lambda_term(stakes[index], votes(index));
    total_stake += stakes[index];
  }
  lambda = scoring::lambda(rule, term_sum, total_stake);
}

Hash extend_matrix_digest(ByteView digest, const Address& voter, Amount stake, std::span<const Cell> votes) {
  static const Hasher tag = Hasher::tagged("crosscheck/matrix-row");
  return Hasher(tag).add_sized(digest).add(voter).add_integer(stake.units).add(view_of(votes)).finish();
}

}  // namespace crosscheck::scoring
