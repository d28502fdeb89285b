#pragma once

#include "client/grpc_node.h"
#include "node/config.h"

namespace crosscheck::cli {

/// The node that the home's config describes, over TLS if it has that. `bound_address` stands in for the config's,
/// which may leave the port open.
Result<std::unique_ptr<client::NodeApi>> connect_to_home(const node::Home& home, std::string_view bound_address = "",
                                                         client::Credentials credentials = {});

}  // namespace crosscheck::cli
