#pragma once

#include <memory>

#include "client/node_api.h"

namespace crosscheck::client {

/// The node at HOST:PORT, over gRPC. Nothing connects until the first call. Every call has a deadline, and a node that
/// has restarted is found again within a fraction of a second. Fails only if `address` is not HOST:PORT.
Result<std::unique_ptr<NodeApi>> connect(std::string_view address);

}  // namespace crosscheck::client
