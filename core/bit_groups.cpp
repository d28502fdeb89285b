#include "core/bit_groups.h"

namespace crosscheck {

BitGroups split_bits(ByteView bytes, unsigned width) {
  BitGroups groups;
  uint32_t held = 0;
  unsigned held_bits = 0;
  for (const char byte : bytes) {
    held = held << 8U | static_cast<uint8_t>(byte);
    held_bits += 8;
    while (held_bits >= width) {
      held_bits -= width;
      groups.push_back(static_cast<uint16_t>(held >> held_bits));
      held &= (1U << held_bits) - 1;
    }
  }
  if (held_bits > 0) groups.push_back(static_cast<uint16_t>(held << (width - held_bits)));
  return groups;
}

std::optional<Bytes> join_bits(std::span<const uint16_t> groups, unsigned width) {
  Bytes bytes;
  uint32_t held = 0;
  unsigned held_bits = 0;
  for (const uint16_t group : groups) {
    held = held << width | group;
    held_bits += width;
    while (held_bits >= 8) {
      held_bits -= 8;
      bytes.push_back(static_cast<char>(held >> held_bits));
      held &= (1U << held_bits) - 1;
    }
  }
  if (held != 0 || held_bits >= width) return std::nullopt;
  return bytes;
}

std::string spell_groups(std::span<const uint16_t> groups, std::string_view alphabet) {
  std::string letters;
  for (const uint16_t group : groups) letters += alphabet.at(group);
  return letters;
}

std::optional<BitGroups> read_groups(std::string_view letters, std::string_view alphabet) {
  BitGroups groups;
  for (const char letter : letters) {
    const size_t place = alphabet.find(letter);
    if (place == std::string_view::npos) return std::nullopt;
    groups.push_back(static_cast<uint16_t>(place));
  }
  return groups;
}

}  // namespace crosscheck
