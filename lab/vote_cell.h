#pragma once

#include "lab/table_reader.h"

namespace crosscheck::lab {

/// Reads 1, 0 or -1, written as a number ("+1", "-1.0") or as a word in any case: supports, agree or yes; neutral or
/// pass; opposes, disagree or no.
Result<int> parse_vote(std::string_view cell);

inline constexpr Column vote_column{.name = "vote",
                                    .recognises = [](std::string_view cell) { return parse_vote(cell).has_value(); }};

}  // namespace crosscheck::lab
