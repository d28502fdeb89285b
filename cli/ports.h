#pragma once

#include "node/config.h"

namespace crosscheck::cli {

/// Whether a node could listen there now.
Verdict check_can_listen(const node::Endpoint& address);

}  // namespace crosscheck::cli
