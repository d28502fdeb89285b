#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::node::index {

/// Cuts text into the words that search compares: letters and digits only, without case or accents. In a script that
/// writes no spaces each character is a word, so that any run of them can be found. Text that is not UTF-8 has none.
std::vector<std::string> words_of(std::string_view text);

/// The words of a link's normal form, or none if it is no link.
std::vector<std::string> words_of_link(std::string_view url);

}  // namespace crosscheck::node::index
