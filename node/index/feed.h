#pragma once

#include "node/api/routes.h"
#include "node/index/index.h"

namespace crosscheck::node::index {

inline constexpr std::string_view feed_path = "/feed.atom";

/// The front page as an Atom feed. The query may give `order=` new, evidence, agreed or contested.
Page front_page_feed(Index& index, const PageRequest& request);

}  // namespace crosscheck::node::index
