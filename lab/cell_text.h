#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::lab {

/// Without the white space around it, no-break spaces included.
std::string_view trim(std::string_view cell);
/// Changes ASCII letters only.
std::string lower_case(std::string_view cell);
bool is_utf8(std::string_view cell);
/// Takes a decimal point and an exponent, as spreadsheets write them.
std::optional<double> parse_number(std::string_view cell);
/// A cell as an error message shows it: in quotes, shortened, and with control characters escaped.
std::string quote_cell(std::string_view cell);

}  // namespace crosscheck::lab
