#pragma once

#include "node/api/routes.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {

/// The services Peers and PeersOperator. The transport outlives the API.
void add_peer_routes(Routes& routes, p2p::Transport& transport);

}  // namespace crosscheck::node
