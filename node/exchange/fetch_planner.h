#pragma once

#include <map>
#include <set>
#include <vector>

#include "p2p/network.h"

namespace crosscheck::node {

/// Decides which peer to ask for what. It is told the time.
///
/// A key is asked of one peer that offered it, and after `patience` of the next as well, so a silent peer delays it
/// that long and no longer. An unanswered request fills one of its peer's `window` places until `give_up`, so a silent
/// peer soon gets none. No peer is asked for one key twice within `give_up`, so offering it again wins nothing.
class FetchPlanner {
 public:
  static constexpr p2p::Time patience{300};
  static constexpr p2p::Time give_up{5000};
  /// Further offers are dropped. They come again with the next inquiry.
  static constexpr size_t max_offers_per_peer = 16'384;

  struct Request {
    p2p::PeerId peer;
    std::vector<Bytes> keys;
  };

  explicit FetchPlanner(size_t window) : window_(window) {}

  /// Only for keys that the node lacks.
  void offered(p2p::PeerId peer, ByteView key);
  /// With or without the content. Unless forget() follows, the key goes to another peer at once.
  void answered(p2p::PeerId peer, const Bytes& key);
  /// The node holds it now, or no longer wants it.
  void forget(const Bytes& key);
  void peer_down(p2p::PeerId peer);

  /// What to ask for now.
  std::vector<Request> plan(p2p::Time now);
  /// Ends the requests and bars that have passed `give_up`.
  void expire(p2p::Time now);

 private:
  using AskedAt = std::map<Bytes, p2p::Time>;

  struct Peer {
    std::set<Bytes> offers;
    AskedAt unanswered;
    AskedAt tried;
  };

  size_t window_;
  std::map<p2p::PeerId, Peer> peers_;
  /// Each key's latest request that may still be answered.
  AskedAt awaited_;
};

}  // namespace crosscheck::node
