#pragma once

#include <random>

#include "node/replica/replica.h"
#include "tests/replica/test_chain.h"
#include "tests/support/memory_file.h"

namespace crosscheck::node {

/// Real replicas on a made-up network and clock. A seed fixes the whole run. The test fails if two of them commit
/// different blocks, or a key signs two statements for one position.
class Cluster {
 public:
  /// Says whether a message arrives, and may change it.
  using Filter = std::function<bool(size_t from, size_t to, v1::PeerMessage& message)>;

  class Member final : public Clock, public p2p::Network, public SignaturePool {
   public:
    Member(Cluster& cluster, size_t number, const v1::Genesis& genesis)
        : store(genesis), cluster_(&cluster), number_(number) {}

    p2p::Time steady() const override { return cluster_->now_; }
    int64_t wall_ms() const override { return test_genesis_ms + steady().count() + clock_skew_ms; }
    void send(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) override;
    void disconnect(p2p::PeerId peer, std::string reason) override;
    void check(std::vector<v1::Transaction> transactions, Origin origin, Done done) override;

    /// These three survive a crash.
    MemoryStore store;
    testing::MemoryFile log;
    testing::MemoryFile signing_record;
    int64_t clock_skew_ms = 0;
    size_t transactions_checked = 0;
    std::optional<consensus::Signer> signer;
    std::unique_ptr<Replica> replica;

   private:
    friend Cluster;

    Cluster* cluster_;
    size_t number_;
    /// Events from before a crash are dropped.
    uint64_t life_ = 0;
    p2p::Time due_{0};
    /// Both ends know a link by one id.
    std::map<p2p::PeerId, size_t> links_;
  };

  /// The first four members are the producers. All start, and are linked unless `linked` says otherwise.
  explicit Cluster(uint64_t seed, size_t members = 4, std::function<bool(size_t, size_t)> linked = {});

  Member& operator[](size_t number) { return *members_.at(number); }
  void start(size_t number);
  void crash(size_t number);

  /// False if `limit` passes first.
  bool run_until(const std::function<bool()>& condition, p2p::Time limit = std::chrono::minutes(2));
  void run_for(p2p::Time duration);
  /// Until every running member has that height.
  bool reach(uint64_t height);
  SubmitResult submit(size_t number, const v1::Transaction& transaction);

  p2p::Time now() const { return now_; }
  uint64_t height() const { return chain_.size(); }
  uint64_t below(uint64_t bound) { return random_() % bound; }

  unsigned loss_percent = 0;
  Filter filter;
  std::vector<std::string> disconnections;

 private:
  void schedule(Member& member, p2p::Time delay, std::function<void()> action);
  void advance(Member& member);
  void watch(const v1::PeerMessage& message);
  void unlink(Member& member, p2p::PeerId link);

  std::mt19937_64 random_;
  std::function<bool(size_t, size_t)> linked_;
  std::vector<std::unique_ptr<Member>> members_;
  p2p::Time now_{0};
  std::multimap<p2p::Time, std::function<void()>> events_;
  std::map<std::tuple<p2p::PeerId, size_t, p2p::Channel>, p2p::Time> last_arrival_;
  uint64_t next_link_ = 1;
  std::vector<Hash> chain_;
  std::map<std::tuple<uint32_t, uint64_t, uint32_t, uint32_t>, Bytes> signatures_;
};

}  // namespace crosscheck::node
