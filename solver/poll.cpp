#include "solver/poll.h"

#include <algorithm>

namespace crosscheck::solver {

PollMatrix to_matrix(const Poll& poll, v1::Scoring rule, const Hash& fold_seed) {
  PollMatrix result{.matrix = {.rule = rule, .columns = poll.relations}};
  scoring::Matrix& matrix = result.matrix;
  matrix.cells.reserve(poll.votes.size());
  std::vector<scoring::Cell> cells;
  std::vector<std::optional<uint8_t>> named_folds;
  for (uint32_t voter = 0; voter < poll.stakes.size(); ++voter) {
    const std::span<const Vote> votes = std::ranges::equal_range(poll.votes, voter, {}, &Vote::voter);
    if (votes.size() < scoring::min_row_votes || poll.stakes[voter] == Amount{}) continue;
    cells.clear();
    for (const Vote& vote : votes.first(std::min<size_t>(votes.size(), scoring::max_row_votes))) {
      cells.push_back(scoring::Cell::of(vote.relation, vote.value));
      named_folds.push_back(vote.fold);
    }
    matrix.add_row(poll.stakes[voter], cells);
    result.voters.push_back(voter);
  }
  matrix.fix(fold_seed);
  if (rule == v1::SCORING_PAPER) return result;
  for (size_t i = 0; i < named_folds.size(); ++i) matrix.folds[i] = named_folds[i].value_or(matrix.folds[i]);
  return result;
}

}  // namespace crosscheck::solver
