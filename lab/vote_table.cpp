#include "lab/vote_table.h"

#include <algorithm>

namespace crosscheck::lab {

std::span<const TableVote> VoteTable::votes_of(uint32_t voter) const {
  return std::ranges::equal_range(votes, voter, {}, &TableVote::voter);
}

solver::Poll VoteTable::poll() const {
  solver::Poll poll{.relations = static_cast<uint32_t>(relations.size()), .votes = votes};
  for (const TableVoter& voter : voters) poll.stakes.push_back(voter.stake);
  return poll;
}

}  // namespace crosscheck::lab
