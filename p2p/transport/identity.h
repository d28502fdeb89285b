#pragma once

#include <openssl/types.h>

#include "p2p/address.h"

namespace crosscheck::p2p {

/// A node's Ed25519 private key: any 32 bytes.
using NodeSecret = FixedBytes<struct NodeSecretTag>;

NodeId node_id_of(const NodeSecret& secret);

/// Sets up TLS 1.3 alone, with a certificate that the node signs itself, and demands one of every peer. No authority
/// is consulted: the handshake proves that a peer holds its certificate's key, and that key is the peer's name.
void configure_tls(SSL_CTX* context, const NodeSecret& secret);

/// After the handshake. Nothing unless the peer's key is an Ed25519 key.
std::optional<NodeId> peer_node_id(const SSL* connection);

}  // namespace crosscheck::p2p
