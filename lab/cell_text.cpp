#include "lab/cell_text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>

#include "core/bytes.h"

namespace crosscheck::lab {

std::string_view trim(std::string_view cell) {
  constexpr std::string_view no_break_space = "\u00a0";
  const auto is_space = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
  while (!cell.empty()) {
    if (is_space(cell.front())) {
      cell.remove_prefix(1);
    } else if (is_space(cell.back())) {
      cell.remove_suffix(1);
    } else if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return cell;
}

std::string lower_case(std::string_view cell) {
  std::string lower(cell);
  for (char& byte : lower) {
    if (byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
  }
  return lower;
}

bool is_utf8(std::string_view cell) {
  if (std::ranges::all_of(cell, [](unsigned char byte) { return byte < 0x80; })) return true;
  return utf8proc_decompose(unsigned_data(cell), std::ssize(cell), nullptr, 0, utf8proc_option_t{}) >= 0;
}

std::optional<double> parse_number(std::string_view cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  return error == std::errc{} && end == cell.end() ? std::optional(number) : std::nullopt;
}

std::string quote_cell(std::string_view cell) {
  constexpr size_t shown_characters = 40;
  size_t end = 0;
  for (size_t characters = 0; end < cell.size(); ++end) {
    const bool starts_character = (static_cast<unsigned char>(cell[end]) & 0xc0U) != 0x80;
    if (starts_character && ++characters > shown_characters) break;
  }
  return fmt::format("{:?}{}", cell.substr(0, end), end < cell.size() ? "..." : "");
}

}  // namespace crosscheck::lab
