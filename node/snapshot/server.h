#pragma once

#include <deque>

#include "crosscheck/v1/snapshot.pb.h"
#include "node/snapshot/snapshot_file.h"
#include "node/store/store.h"
#include "p2p/allowance.h"

namespace crosscheck::node {

/// Answers peers on Channel::snapshot from the finished snapshots in a folder. It reads the disk, so it needs a thread
/// other than the replica's.
class SnapshotServer {
 public:
  /// Further requests of one peer are dropped while this many wait for its allowance.
  static constexpr size_t max_waiting_requests = 32;
  static constexpr size_t max_offers = 8;

  SnapshotServer(p2p::Network& network, const Store& store, std::filesystem::path folder)
      : network_(&network), store_(&store), folder_(std::move(folder)) {}

  void peer_down(p2p::PeerId peer) { peers_.erase(peer); }
  void receive(p2p::PeerId peer, ByteView bytes);
  /// Answers one request of each peer, and says when to call it again.
  p2p::Time advance(p2p::Time now);

 private:
  struct Peer {
    std::deque<v1::SnapshotMessage> requests;
    p2p::Allowance allowance;
  };
  struct Served {
    /// Null if it cannot be read.
    std::unique_ptr<SnapshotFile> file;
    Hash manifest_hash;
    bool is_listed = true;
    /// A snapshot that newer ones have replaced stays open until then, for whoever is half way through it.
    p2p::Time wanted_until{0};
  };

  void refresh(p2p::Time now);
  v1::SnapshotMessage answer(const v1::SnapshotMessage& request, p2p::Time now);
  Bytes read_piece(const v1::PieceRequest& request, p2p::Time now);

  p2p::Network* network_;
  const Store* store_;
  std::filesystem::path folder_;
  std::map<p2p::PeerId, Peer> peers_;
  std::map<Height, Served> served_;
  p2p::Time next_refresh_{0};
};

}  // namespace crosscheck::node
