#pragma once

#include "node/replica/replica.h"
#include "p2p/sim/mesh.h"
#include "tests/replica/referee.h"
#include "tests/replica/test_chain.h"
#include "tests/support/memory_file.h"

namespace crosscheck::node {

/// Real replicas and contracts on a made-up network, clock and disk, under a referee. A seed fixes the whole run.
class Cluster : private p2p::sim::Mesh::Listener {
 public:
  /// Says whether a message arrives, and may change it.
  using Filter = std::function<bool(size_t from, size_t to, v1::PeerMessage& message)>;
  using Linked = std::function<bool(size_t, size_t)>;

  struct Role {
    /// The number of its producer_key(). Two members with one key make an equivocator.
    std::optional<size_t> key;
    MempoolLimits mempool;
  };

  class Member final : public Clock, public p2p::Network, public SignaturePool {
   public:
    Member(Cluster& cluster, size_t number, Role given_role, MemoryStore genesis_store);

    p2p::Time steady() const override { return cluster_->now(); }
    int64_t wall_ms() const override { return test_genesis_ms + steady().count() + clock_skew_ms; }
    void send(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) override;
    void disconnect(p2p::PeerId peer, std::string reason) override;
    void check(std::vector<v1::Transaction> transactions, Origin origin, Done done) override;

    Role role;
    /// These three survive a crash.
    MemoryStore store;
    testing::MemoryFile log;
    testing::MemoryFile signing_record;
    int64_t clock_skew_ms = 0;
    /// If set, it crashes after so many more syncs, with the next one's writes still unsynced.
    std::optional<uint64_t> syncs_before_crash;
    size_t transactions_checked = 0;
    std::vector<TransactionId> dropped;
    std::optional<consensus::Signer> signer;
    std::unique_ptr<Replica> replica;

   private:
    friend Cluster;

    Cluster* cluster_;
    size_t number_;
    /// Checks from before a crash are dropped.
    uint64_t life_ = 0;
    p2p::Time due_{0};
  };

  /// All members start, and are linked unless `linked` says otherwise.
  Cluster(uint64_t seed, const v1::Genesis& genesis, const std::vector<Role>& roles, Linked linked = {});
  /// The first four members are the producers.
  explicit Cluster(uint64_t seed, size_t members = 4, Linked linked = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  Member& operator[](size_t number) { return *members_.at(number); }
  size_t size() const { return members_.size(); }
  void start(size_t number);
  /// The program ends, and what it wrote can still be read.
  void crash(size_t number);
  /// The machine stops, running or not, and any part of what was not synced is lost.
  void cut_power(size_t number);

  /// False if `limit` passes first.
  bool run_until(const std::function<bool()>& condition, p2p::Time limit = std::chrono::minutes(2));
  void run_for(p2p::Time duration);
  /// Until every running member has that height.
  bool reach(uint64_t height);
  SubmitResult submit(size_t number, const v1::Transaction& transaction);

  p2p::Time now() const { return timeline.now(); }
  uint64_t height() const { return referee().height(); }
  uint64_t below(uint64_t bound) { return timeline.below(bound); }
  const Referee& referee() const { return referee_; }
  /// A hash of every commit so far, with who made it and when.
  Hash history() const { return history_; }

  p2p::sim::Timeline timeline;
  p2p::sim::Mesh mesh{timeline, *this};
  Filter filter;
  std::vector<std::string> disconnections;

 private:
  void peer_up(size_t node, p2p::PeerId peer) override;
  void peer_down(size_t node, p2p::PeerId peer) override;
  void received(size_t node, p2p::PeerId peer, ByteView message) override;
  /// Its replica, which is then due to advance; or null if it is down.
  Replica* wake(size_t number);
  void advance(Member& member);

  Linked linked_;
  MemoryStore genesis_store_;
  Referee referee_{genesis_store_.state()};
  std::vector<std::unique_ptr<Member>> members_;
  /// One for all messages, to spare its allocations.
  v1::PeerMessage parsed_;
  Hash history_;
};

}  // namespace crosscheck::node
