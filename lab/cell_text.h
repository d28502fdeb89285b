#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/text.h"

namespace crosscheck::lab {

/// Takes a decimal point and an exponent, as spreadsheets write them.
std::optional<double> parse_number(std::string_view cell);
/// A cell as an error message shows it: in quotes, shortened, and with control characters escaped.
std::string quote_cell(std::string_view cell);

}  // namespace crosscheck::lab
