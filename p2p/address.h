#pragma once

#include "core/ids.h"

namespace crosscheck::p2p {

/// The Ed25519 public key that a node is known by.
using NodeId = FixedBytes<struct NodeIdTag>;

/// For logs.
inline std::string short_name(const NodeId& node) { return node.hex().substr(0, 8); }

/// From where an address can be reached, narrowest first. Multicast, link-local and reserved ones are unusable.
enum class Scope : uint8_t { unusable, loopback, local, global };

/// An IPv4 address is held in its IPv6-mapped form.
struct IpAddress {
  std::array<unsigned char, 16> bytes{};

  static std::optional<IpAddress> parse(const std::string& text);
  /// From 4 or 16 bytes.
  static std::optional<IpAddress> unpack(ByteView packed);

  ByteView packed() const;
  std::string text() const;
  Scope scope() const;
  /// What one machine can have for free: an IPv4 address, or an IPv6 /64.
  IpAddress host() const;
  /// What one provider can have: an IPv4 /16, or an IPv6 /32.
  IpAddress subnet() const;

  friend auto operator<=>(const IpAddress&, const IpAddress&) = default;
};

/// Only global addresses count: a private network is its owner's to fill.
inline bool share_subnet(const IpAddress& one, const IpAddress& other) {
  return one.subnet() == other.subnet() && one.scope() == Scope::global;
}

/// Whether `address` may be told to a node at `partner`, or learnt from it. So a stranger can neither map a private
/// network nor aim a node at one.
inline bool may_share(const IpAddress& address, const IpAddress& partner) {
  return partner.scope() != Scope::unusable && address.scope() >= partner.scope();
}

/// As an operator names a node: the host may be a name.
struct PeerAddress {
  NodeId id;
  std::string host;
  uint16_t port = 0;

  friend bool operator==(const PeerAddress&, const PeerAddress&) = default;
};

/// As nodes tell each other of one.
struct Contact {
  NodeId id;
  IpAddress ip;
  uint16_t port = 0;

  PeerAddress address() const { return {id, ip.text(), port}; }

  friend bool operator==(const Contact&, const Contact&) = default;
};

}  // namespace crosscheck::p2p
