#include "lab/html_text.h"

#include <gumbo.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/text.h"

namespace crosscheck::lab {
namespace {

constexpr auto unseen_tags = std::to_array<std::string_view>({"script", "style", "iframe", "noscript"});
/// These can begin or end within a word.
constexpr auto inline_tags = std::to_array<std::string_view>(
    {"a", "abbr", "b", "cite", "code", "em", "font", "i", "small", "span", "strong", "sub", "sup", "u", "wbr"});

/// The place after the next `mark`, or the end.
size_t place_after(std::string_view html, size_t from, std::string_view mark) {
  const size_t found = html.find(mark, from);
  return found == std::string_view::npos ? html.size() : found + mark.size();
}

/// An attribute's quoted value may hold a '>'.
size_t end_of_tag(std::string_view html, size_t at) {
  while (at < html.size() && html[at] != '>') {
    const bool opens_value = html[at - 1] == '=' && (html[at] == '"' || html[at] == '\'');
    at = opens_value ? place_after(html, at + 1, html.substr(at, 1)) : at + 1;
  }
  return std::min(at + 1, html.size());
}

/// Its entities stay, and any '<' that opens no tag becomes one.
std::string without_tags(std::string_view html) {
  const std::string lowered = lower_case(html);
  std::string text;
  for (size_t at = 0; at < html.size();) {
    const std::string_view rest = std::string_view(lowered).substr(at);
    if (!rest.starts_with('<')) {
      text += html[at++];
    } else if (rest.starts_with("<!--")) {
      at = place_after(html, at, "-->");
    } else if (rest.substr(0, 2).find_first_of("abcdefghijklmnopqrstuvwxyz/!?") != 1) {
      text += "&lt;";
      ++at;
    } else {
      const std::string_view tag = rest.substr(rest[1] == '/' ? 2 : 1);
      const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/>"));
      at = end_of_tag(html, at + 1);
      if (rest[1] != '/' && html[at - 2] != '/' && std::ranges::count(unseen_tags, name) > 0) {
        at = place_after(html, place_after(lowered, at, "</" + std::string(name)), ">");
      }
      if (std::ranges::count(inline_tags, name) == 0) text += ' ';
    }
  }
  return text;
}

}  // namespace

std::string html_text(std::string_view html) {
  // Gumbo aborts on some misnested tags, so it is given none, and only reads the entities.
  std::string text = without_tags(html);
  if (!text.contains('&')) return text;
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const auto destroy = [&](GumboOutput* output) { gumbo_destroy_output(&options, output); };
  const std::unique_ptr<GumboOutput, decltype(destroy)> parsed(
      gumbo_parse_with_options(&options, text.data(), text.size()), destroy);
  // The text is the last child of the body, which is the last child of the root.
  const GumboNode* node = parsed->root;
  while (node->type == GUMBO_NODE_ELEMENT) {
    const GumboVector& children = node->v.element.children;
    if (children.length == 0) return "";
    node = static_cast<const GumboNode*>(children.data[children.length - 1]);
  }
  return node->v.text.text;
}

}  // namespace crosscheck::lab
