#include "lab/html_text.h"

#include <gumbo.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace crosscheck::lab {
namespace {

/// The parser's time grows with the square of the nesting.
constexpr size_t max_html_bytes = size_t{16} << 10U;

constexpr std::array unseen_tags{GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE, GUMBO_TAG_IFRAME, GUMBO_TAG_NOSCRIPT};
/// These can begin or end within a word.
constexpr std::array inline_tags{GUMBO_TAG_A,      GUMBO_TAG_ABBR, GUMBO_TAG_B,   GUMBO_TAG_CITE,  GUMBO_TAG_CODE,
                                 GUMBO_TAG_EM,     GUMBO_TAG_FONT, GUMBO_TAG_I,   GUMBO_TAG_SMALL, GUMBO_TAG_SPAN,
                                 GUMBO_TAG_STRONG, GUMBO_TAG_SUB,  GUMBO_TAG_SUP, GUMBO_TAG_U,     GUMBO_TAG_WBR};

}  // namespace

std::string html_text(std::string_view html) {
  if (html.find_first_of("<&") == std::string_view::npos) return std::string(html);
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const auto destroy = [&](GumboOutput* output) { gumbo_destroy_output(&options, output); };
  const std::unique_ptr<GumboOutput, decltype(destroy)> parsed(
      gumbo_parse_with_options(&options, html.data(), std::min(html.size(), max_html_bytes)), destroy);

  std::string text;
  // Null stands for the end of a block.
  for (std::vector<const GumboNode*> ahead{parsed->root}; !ahead.empty();) {
    const GumboNode* node = ahead.back();
    ahead.pop_back();
    if (node == nullptr) {
      text += ' ';
    } else if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
      text += node->v.text.text;
    } else if (node->type == GUMBO_NODE_ELEMENT && std::ranges::count(unseen_tags, node->v.element.tag) == 0) {
      if (std::ranges::count(inline_tags, node->v.element.tag) == 0) {
        text += ' ';
        ahead.push_back(nullptr);
      }
      const GumboVector& children = node->v.element.children;
      for (unsigned index = children.length; index-- > 0;)
        ahead.push_back(static_cast<GumboNode*>(children.data[index]));
    }
  }
  return text;
}

}  // namespace crosscheck::lab
