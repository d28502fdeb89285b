#pragma once

#include <array>

#include "lab/vote_table.h"

namespace crosscheck::lab {

/// Ways to seek rewards without judging the news. An account takes a graded voter at random as its pattern and, unless
/// it says otherwise here, votes on the relations that this voter did.
enum class Adversary : uint8_t {
  /// Each vote is -1, 0 or 1 with equal chance.
  random,
  /// One value, drawn for each account.
  constant,
  /// 0, but one vote in ten is -1 or 1.
  mostly_zero,
  /// Ten random votes: the fewest that are graded.
  ten_vote,
  /// Random votes on new relations that nobody else votes on.
  private_relation,
  /// Its pattern's votes.
  copying,
  /// The opposite of its pattern's votes.
  contrarian,
  /// All the accounts follow one list of random votes.
  ring,
};

inline constexpr std::array all_adversaries{
    Adversary::random,           Adversary::constant, Adversary::mostly_zero, Adversary::ten_vote,
    Adversary::private_relation, Adversary::copying,  Adversary::contrarian,  Adversary::ring};

/// What the `kind` column calls it, such as "mostly-zero".
std::string_view name_of(Adversary kind);

struct AdversaryRequest {
  Adversary kind = Adversary::random;
  size_t accounts = 0;
  /// If not 0, each votes on this many relations, drawn evenly. Where the table has too few, new ones are added, which
  /// the accounts share. Copying, contrarian and ten-vote accounts ignore it.
  size_t votes_each = 0;
  Amount stake = default_stake;
  uint64_t seed = 1;
};

/// Appends the accounts to the table's voters. Fails if no voter has enough votes to be graded.
Verdict add_adversaries(VoteTable& table, const AdversaryRequest& request);

}  // namespace crosscheck::lab
