#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/text.h"

namespace crosscheck::lab {

/// Takes a decimal point or comma and an exponent, as spreadsheets write them, but not a comma that could be grouping
/// thousands, as in "1,234".
std::optional<double> parse_number(std::string_view cell);
/// A cell as an error message shows it: in quotes, shortened, and with control characters escaped.
std::string quote_cell(std::string_view cell);

}  // namespace crosscheck::lab
