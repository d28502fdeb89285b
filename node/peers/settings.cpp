#include "node/peers/settings.h"

namespace crosscheck::node {

p2p::PeerAddress address_of(const NamedPeer& peer) {
  return {p2p::NodeId::of(peer.node_id), peer.endpoint.host, peer.endpoint.port};
}

Result<p2p::TransportSettings> transport_settings(const Home& home, const Config& config, const std::string& chain_id) {
  const auto node_key = read_secret_file(home.node_key_file());
  CROSSCHECK_TRY(node_key);
  const auto secret = p2p::NodeSecret::parse(*node_key);
  if (!secret) return reject(Code::file_error, "{} must hold 32 bytes, as hex", home.node_key_file().string());

  const PeersConfig& peers = config.peers;
  p2p::OverlaySettings overlay{
      .discovers = peers.discover, .max_outbound = peers.max_outbound, .max_inbound = peers.max_inbound};
  for (const NamedPeer& peer : peers.persistent) overlay.persistent.push_back(address_of(peer));
  for (const NamedPeer& seed : peers.seeds) overlay.seeds.push_back(address_of(seed));
  for (const Bytes& id : peers.private_ids) overlay.private_ids.insert(p2p::NodeId::of(id));
  return p2p::TransportSettings{.chain_id = chain_id,
                                .secret = *secret,
                                .listen_host = peers.listen.host,
                                .listen_port = peers.listen.port,
                                .public_port = peers.public_port,
                                .address_book_file = home.address_book_file(),
                                .overlay = std::move(overlay)};
}

}  // namespace crosscheck::node
