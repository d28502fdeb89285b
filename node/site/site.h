#pragma once

#include "node/api/routes.h"

namespace crosscheck::node {

/// Serves the reader at every path that nothing else takes.
void add_site(Routes& routes);

}  // namespace crosscheck::node
