#pragma once

#include "node/config.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {

p2p::PeerAddress address_of(const NamedPeer& peer);

/// Reads the home's node key.
Result<p2p::TransportSettings> transport_settings(const Home& home, const Config& config, const std::string& chain_id);

}  // namespace crosscheck::node
