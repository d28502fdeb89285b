#pragma once

#include <string>
#include <string_view>

namespace crosscheck::lab {

/// The words that a browser would show for a piece of HTML, with a space at each break.
std::string html_text(std::string_view html);

}  // namespace crosscheck::lab
