#pragma once

#include "node/config.h"
#include "node/runtime/event_loop.h"
#include "node/snapshot/server.h"

namespace crosscheck::node {

/// Looks after a running node's history: makes snapshots and prunes on one thread, and serves snapshots on another. The
/// replica's thread only marks the moment that a snapshot is made of.
class Archivist {
 public:
  static constexpr size_t snapshots_kept = 2;

  /// The store and the network outlive it.
  Archivist(Store& store, p2p::Network& network, std::filesystem::path folder, const StoreConfig& config);
  Archivist(const Archivist&) = delete;
  Archivist& operator=(const Archivist&) = delete;
  ~Archivist() { stop(); }

  /// Before the replica starts.
  void start(const EventLoop::Failed& failed);
  /// Gives up a snapshot that is being made.
  void stop();

  /// On the replica's thread, before the next commit.
  void committed(const SharedCommit& committed);
  /// These three are safe on any thread. A task runs while no snapshot is made or removed, and no block pruned.
  void between_jobs(EventLoop::Task task) { keeping_loop_.post(EventLoop::Priority::urgent, std::move(task)); }
  void peer_down(p2p::PeerId peer);
  void received(p2p::PeerId peer, p2p::SharedBytes message);

 private:
  void mark_if_due();
  void make(const Snapshot& state, const Block& next);
  p2p::Time prune();
  Height first_needed() const;

  Store* store_;
  std::filesystem::path folder_;
  StoreConfig config_;
  SystemClock clock_;
  SnapshotServer server_;
  /// The state that waits for the next block, whose header vouches for it.
  std::shared_ptr<const Snapshot> marked_;
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> stopping_ = false;
  p2p::Time next_pruning_{0};
  Height reclaimed_below_;
  EventLoop keeping_loop_;
  EventLoop serving_loop_;
};

}  // namespace crosscheck::node
