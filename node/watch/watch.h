#pragma once

#include <mutex>

#include "consensus/signer.h"
#include "node/api/routes.h"
#include "node/store/store.h"
#include "node/submitter.h"
#include "node/watch/metrics.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {

/// What an operator sees of a node: /metrics, /healthz and /readyz. What it is given must outlive the API.
class Watch {
 public:
  Watch(Home home, const Config& config, Store& store, const Submitter& replica, p2p::Transport& transport);

  void add_routes(Routes& routes);
  /// On the replica's thread. `signer` is null for a follower.
  void committed(const CommittedBlock& committed, const consensus::Signer* signer);
  /// Adds to each later scrape.
  void include(MetricSource source);

 private:
  using Clock = std::chrono::steady_clock;

  /// Since the node started.
  struct Totals {
    uint64_t blocks = 0;
    uint64_t late_blocks = 0;
    uint64_t built_blocks = 0;
    uint64_t transactions = 0;
    uint64_t failed_transactions = 0;
    std::map<v1::Reason, uint64_t> penalties;
    Distribution block_gap_seconds{{0.125, 0.25, 0.5, 0.75, 1.25, 2.5, 5, 10, 30}};
    std::optional<Clock::time_point> last_commit;

    bool is_producer = false;
    bool is_signer_halted = false;
    uint64_t unsigned_streak = 0;
  };

  struct DiskUse {
    Clock::time_point measured;
    std::map<std::string, uint64_t> folder_bytes;
    std::filesystem::space_info space;
  };

  std::string scrape();
  void add_consensus_metrics(MetricList& metrics);
  void add_peer_metrics(MetricList& metrics);
  void add_store_metrics(MetricList& metrics);

  Home home_;
  uint32_t max_mempool_transactions_;
  Store* store_;
  const Submitter* replica_;
  p2p::Transport* transport_;

  std::mutex totals_mutex_;
  Totals totals_;

  /// Apart from the other, so that a slow disk never holds up consensus.
  std::mutex scrape_mutex_;
  std::optional<DiskUse> disk_;
  std::vector<MetricSource> sources_;
};

}  // namespace crosscheck::node
