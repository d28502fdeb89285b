#pragma once

#include "crosscheck/v1/exchange.pb.h"
#include "node/exchange/fetch_planner.h"
#include "node/exchange/shelf.h"

namespace crosscheck::node {

/// Fills one shelf from peers, and serves them from it.
///
/// A node inquires about a key when it comes to want it, and offers a key when it comes to hold it. Whichever happens
/// second, the holder's offer reaches a node that wants it, so nobody keeps track of what it does not want. Inquiries
/// are repeated, which makes up for lost messages.
class Fetcher {
 public:
  static constexpr size_t max_listed_keys = 4096;
  /// A key may take a read of the store.
  static constexpr size_t key_cost_bytes = 1024;

  /// `window` is how many keys a peer may be asked for at once. It is the same on every node.
  Fetcher(v1::Cargo cargo, Shelf& shelf, p2p::Network& network, size_t window)
      : cargo_(cargo), shelf_(&shelf), network_(&network), window_(window), planner_(window) {}

  void peer_up(p2p::PeerId peer, p2p::Time now);
  void peer_down(p2p::PeerId peer);
  /// Gives the work that the message caused, as an Allowance counts it. An error means that the peer broke the
  /// protocol.
  Result<size_t> receive(p2p::PeerId peer, const v1::ExchangeMessage& message, p2p::Time now);
  void tick(p2p::Time now);

  void now_lacking(std::span<const Bytes> keys);
  void now_held(std::span<const Bytes> keys);
  void no_longer_wanted(std::span<const Bytes> keys);

 private:
  enum class List : uint8_t { inquiry, offer, request };

  Result<std::vector<Bytes>> split_keys(ByteView list, size_t most) const;
  Verdict answer_inquiry(p2p::PeerId peer, ByteView list);
  Verdict note_offer(p2p::PeerId peer, ByteView list);
  /// Gives the bytes served.
  Result<size_t> serve_request(p2p::PeerId peer, ByteView list);
  Verdict take_delivery(p2p::PeerId peer, const v1::Delivery& delivery, p2p::Time now);
  void request_what_is_due(p2p::Time now);

  void send_list(const std::set<p2p::PeerId>& peers, List kind, std::span<const Bytes> keys);
  void send(const std::set<p2p::PeerId>& peers, v1::ExchangeMessage message);

  v1::Cargo cargo_;
  Shelf* shelf_;
  p2p::Network* network_;
  size_t window_;
  FetchPlanner planner_;
  std::set<p2p::PeerId> peers_;
};

}  // namespace crosscheck::node
