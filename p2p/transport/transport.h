#pragma once

#include <vector>

#include "p2p/network.h"
#include "p2p/transport/identity.h"

namespace crosscheck::p2p {

struct PeerAddress {
  NodeId id;
  std::string host;
  uint16_t port = 0;
};

struct TransportSettings {
  std::string chain_id;
  NodeSecret secret;
  std::string listen_host;
  /// 0 takes any free port.
  uint16_t listen_port = 0;
  /// Dialled for as long as the transport runs, and let in even when it is full.
  std::vector<PeerAddress> persistent;
  /// Other peers that may connect.
  size_t max_guests = 64;
};

/// Called on the transport's thread, so it must only hand the work on.
class TransportListener {
 public:
  virtual ~TransportListener() = default;

  virtual void peer_up(PeerId peer) = 0;
  virtual void peer_down(PeerId peer) = 0;
  /// The message counts against its sender until the last copy of the pointer goes. Past 16 MiB the transport stops
  /// reading from that peer; on Channel::exchange it drops messages instead, so that consensus never waits for them.
  virtual void received(PeerId peer, Channel channel, SharedBytes message) = 0;
};

/// Connections to peers over mutual TLS 1.3, one for each node id, on a thread of its own. Safe on any thread.
class Transport : public Network {
 public:
  /// Binds the port. Nothing is accepted or dialled before start().
  static Result<std::unique_ptr<Transport>> listen(TransportSettings settings);

  virtual void start(TransportListener& listener) = 0;
  /// The listener hears nothing once this returns, and what is sent goes nowhere. The destructor calls it.
  virtual void stop() = 0;
  virtual uint16_t port() const = 0;
};

}  // namespace crosscheck::p2p
