#include "lab/cell_text.h"

#include <fmt/format.h>

#include <charconv>

namespace crosscheck::lab {

std::optional<double> parse_number(std::string_view cell) {
  if (const size_t comma = cell.find(','); comma != std::string_view::npos) {
    if (cell.size() - comma == 4 && !cell.starts_with("0,") && !cell.starts_with("-0,")) return std::nullopt;
    std::string pointed(cell);
    pointed[comma] = '.';
    return pointed.contains(',') ? std::nullopt : parse_number(pointed);
  }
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
