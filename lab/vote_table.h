#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "solver/poll.h"

namespace crosscheck::lab {

inline constexpr Amount default_stake = Amount::tokens(5);

struct TableVoter {
  std::string id;
  Amount stake = default_stake;
  /// What a generator made it, such as "honest" or "random", and the side that it takes. Often empty.
  std::string kind;
  std::string viewpoint;
};

/// Its voter and relation index the table's.
using TableVote = solver::Vote;

/// The content of a vote file.
struct VoteTable {
  /// A file gives both in the order that it first names them.
  std::vector<TableVoter> voters;
  std::vector<std::string> relations;
  /// Sorted by voter, then relation, with at most one vote for each such pair.
  std::vector<TableVote> votes;

  std::span<const TableVote> votes_of(uint32_t voter) const;
  /// It refers to this table's votes.
  solver::Poll poll() const;
};

/// Columns: voter, relation, vote, and optionally stake, fold, kind and viewpoint. A later row replaces an earlier
/// vote. A stake is 1 to 5 tokens in steps of 0.01, or 0 for none, and a voter's rows must not disagree about it. The
/// votes.csv of a Polis export is read too; there the latest timestamp decides between a voter's changed votes.
Result<VoteTable> read_votes(const std::filesystem::path& path);
Verdict write_votes(const std::filesystem::path& path, const VoteTable& table);

using TableMatrix = solver::PollMatrix;

inline TableMatrix to_matrix(const VoteTable& table, v1::Scoring rule, const Hash& fold_seed) {
  return solver::to_matrix(table.poll(), rule, fold_seed);
}

}  // namespace crosscheck::lab
