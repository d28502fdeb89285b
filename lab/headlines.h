#pragma once

#include <array>
#include <vector>

#include "lab/pairs.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {

/// A plainly fictional claim, and three reports on it.
struct MadeUpStory {
  std::string claim;
  /// By the vote that each deserves, plus one: it opposes the claim, takes no side, or supports it.
  std::array<std::string, 3> reports;
};

/// No two numbers share a headline, and neighbouring numbers have different subjects.
MadeUpStory make_up_story(size_t number);

/// Plainly fictional headlines for each of the table's relations, in their order. No headline comes
/// twice. The second of a pair supports, opposes or merely accompanies the first, as most voters said.
std::vector<ItemPair> make_up_pairs(const VoteTable& table);

}  // namespace crosscheck::lab
