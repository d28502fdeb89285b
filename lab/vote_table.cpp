#include "lab/vote_table.h"

#include <algorithm>

namespace crosscheck::lab {

std::span<const TableVote> VoteTable::votes_of(uint32_t voter) const {
  return std::ranges::equal_range(votes, voter, {}, &TableVote::voter);
}

TableMatrix to_matrix(const VoteTable& table, v1::Scoring rule, const Hash& fold_seed) {
  TableMatrix result{.matrix = {.rule = rule, .columns = static_cast<uint32_t>(table.relations.size())}};
  scoring::Matrix& matrix = result.matrix;
  std::vector<scoring::Cell> cells;
  std::vector<std::optional<uint8_t>> named_folds;
  for (uint32_t voter = 0; voter < table.voters.size(); ++voter) {
    const auto votes = table.votes_of(voter);
    if (votes.size() < scoring::min_row_votes) continue;
    cells.clear();
    for (const TableVote& vote : votes.first(std::min<size_t>(votes.size(), scoring::max_row_votes))) {
      cells.push_back(scoring::Cell::of(vote.relation, vote.value));
      named_folds.push_back(vote.fold);
    }
    matrix.add_row(table.voters[voter].stake, cells);
    result.voters.push_back(voter);
  }
  matrix.fix(fold_seed);
  if (rule == v1::SCORING_PAPER) return result;
  for (size_t i = 0; i < named_folds.size(); ++i) matrix.folds[i] = named_folds[i].value_or(matrix.folds[i]);
  return result;
}

}  // namespace crosscheck::lab
