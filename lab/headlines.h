#pragma once

#include <vector>

#include "lab/pairs.h"
#include "lab/vote_table.h"

namespace crosscheck::lab {

/// Plainly fictional headlines for each of the table's relations, in their order. No headline comes
/// twice. The second of a pair supports, opposes or merely accompanies the first, as most voters said.
std::vector<ItemPair> make_up_pairs(const VoteTable& table);

}  // namespace crosscheck::lab
