#include "node/index/words.h"

#include <boost/url/pct_string_view.hpp>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "core/bytes.h"
#include "core/text.h"
#include "node/index/links.h"

namespace crosscheck::node::index {
namespace {

using CharacterRange = std::pair<int32_t, int32_t>;

/// Marks that writers often leave out: Latin, Greek and Cyrillic accents, Hebrew points and Arabic vowels.
constexpr auto optional_marks = std::to_array<CharacterRange>({{0x300, 0x36f}, {0x591, 0x5c7}, {0x64b, 0x65f}});
/// Thai and Lao, Tibetan, Myanmar, Khmer, kana and Han, Hangul (whose particles join their words), and more Han.
constexpr auto unspaced_scripts = std::to_array<CharacterRange>({{0xe00, 0xeff},
                                                                 {0xf00, 0xfff},
                                                                 {0x1000, 0x109f},
                                                                 {0x1780, 0x17ff},
                                                                 {0x3005, 0x9fff},
                                                                 {0xac00, 0xd7af},
                                                                 {0xf900, 0xfaff},
                                                                 {0x20000, 0x3ffff}});

bool is_within(std::span<const CharacterRange> ranges, int32_t character) {
  return std::ranges::any_of(
      ranges, [&](const CharacterRange& range) { return character >= range.first && character <= range.second; });
}

std::vector<int32_t> folded_characters(std::string_view text) {
  constexpr auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                          UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  std::vector<int32_t> characters(text.size());
  const auto decompose = [&] {
    return utf8proc_decompose(unsigned_data(text), std::ssize(text), characters.data(), std::ssize(characters),
                              options);
  };
  auto length = decompose();
  if (length > std::ssize(characters)) {
    characters.resize(length);
    length = decompose();
  }
  if (length <= 0) return {};
  characters.resize(length);
  std::erase_if(characters, [](int32_t character) {
    return is_within(optional_marks, character) && utf8proc_category(character) == UTF8PROC_CATEGORY_MN;
  });
  characters.resize(utf8proc_normalize_utf32(characters.data(), std::ssize(characters), UTF8PROC_COMPOSE));
  return characters;
}

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  bool word_is_open = false;
  for (const int32_t character : folded_characters(text)) {
    const auto category = utf8proc_category(character);
    const bool is_picture = category == UTF8PROC_CATEGORY_SO;
    // The letters, marks and numbers.
    if (!is_picture && (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)) {
      word_is_open = false;
      continue;
    }
    const bool stands_alone = is_picture || is_within(unspaced_scripts, character);
    if (stands_alone || !word_is_open) words.emplace_back();
    std::array<uint8_t, 4> bytes{};
    words.back().append(bytes.data(), bytes.data() + utf8proc_encode_char(character, bytes.data()));
    word_is_open = !stands_alone;
  }
  return words;
}

std::vector<std::string> words_of_link(std::string_view url) {
  const auto link = read_link(url);
  if (!link) return {};
  const std::string decoded = boost::urls::pct_string_view(link->normalised).decode();
  return words_of(is_utf8(decoded) ? decoded : link->normalised);
}

}  // namespace crosscheck::node::index
