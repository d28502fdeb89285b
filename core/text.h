#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

bool is_utf8(std::string_view text);

/// Unicode's NFKD, in which text that looks the same has the same bytes. Nothing unless `text` is UTF-8.
std::optional<std::string> decomposed(std::string_view text);

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Without the white space around it, no-break spaces included.
std::string_view trim(std::string_view text);

/// Text that a terminal shows on one line and does not obey. Control codes, line breaks and overrides of the writing
/// direction become \u escapes, as JSON writes them, and bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text);

}  // namespace crosscheck
