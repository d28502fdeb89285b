#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace crosscheck::soak {

inline std::optional<uint64_t> whole_argument(std::string_view text) {
  uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace crosscheck::soak
