#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/bytes.h"

namespace crosscheck {

using BitGroups = std::vector<uint16_t>;

/// Cuts bytes into numbers of `width` bits, highest bit first. Zeros fill up the last.
BitGroups split_bits(ByteView bytes, unsigned width);

/// The reverse. Nothing unless split_bits could have given these groups, so that bytes have one spelling.
std::optional<Bytes> join_bits(std::span<const uint16_t> groups, unsigned width);

/// Each group's letter in `alphabet`.
std::string spell_groups(std::span<const uint16_t> groups, std::string_view alphabet);
/// Nothing if a letter is not in `alphabet`.
std::optional<BitGroups> read_groups(std::string_view letters, std::string_view alphabet);

}  // namespace crosscheck
