#include "core/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "core/bytes.h"

namespace crosscheck {
namespace {

/// Removes the first character of `text`. For a byte that begins none, removes that byte and gives nothing.
std::optional<int32_t> take_character(std::string_view& text) {
  int32_t character = 0;
  const auto length = utf8proc_iterate(unsigned_data(text), std::ssize(text), &character);
  text.remove_prefix(length > 0 ? length : 1);
  return length > 0 ? std::optional(character) : std::nullopt;
}

/// A large table is little else, so it is worth telling at a glance.
bool is_visible_ascii(char byte) { return byte > ' ' && byte <= '~'; }

bool steers_terminal(int32_t character) {
  const auto category = utf8proc_category(character);
  const bool sets_direction =
      (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
  return sets_direction || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty() && is_visible_ascii(text.front())) text.remove_prefix(1);
  while (!text.empty()) {
    if (!take_character(text)) return false;
  }
  return true;
}

std::optional<std::string> decomposed(std::string_view text) {
  uint8_t* mapped = nullptr;
  const auto length =
      utf8proc_map(unsigned_data(text), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT));
  const std::unique_ptr<uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  if (length < 0) return std::nullopt;
  return std::string(mapped, mapped + length);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string_view trim(std::string_view text) {
  if (text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) return text;
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const char* const start = text.data();
    const auto character = take_character(text);
    if (!character) {
      shown += "\ufffd";
    } else if (steers_terminal(*character)) {
      shown += fmt::format("\\u{:04x}", *character);
    } else {
      shown.append(start, text.data());
    }
  }
  return shown;
}

}  // namespace crosscheck
