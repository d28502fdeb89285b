#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosscheck::node::index {

struct Link {
  /// In lower case, without "www." or a mobile site's prefix.
  std::string domain;
  /// The same for every variant of a link. It begins with the domain.
  std::string normalised;
};

/// Sets aside what never picks the article: the scheme, the user, a default port, how characters are escaped, a final
/// slash or index page, tracking parameters, the order of the others, and a fragment that is not a route. Anything
/// that might pick it stays, since merging two articles is worse than showing one twice.
///
/// The scheme may be left out. Nothing unless `url` is an http or https link.
std::optional<Link> read_link(std::string_view url);

}  // namespace crosscheck::node::index
