#include "node/watch/watch.h"

#include <algorithm>
#include <future>

#include "contracts/tables.h"
#include "contracts/views.h"
#include "node/watch/chain_metrics.h"
#include "node/watch/readiness.h"
#include "p2p/overlay.h"

namespace crosscheck::node {
namespace {

/// Anyone who reaches the port may scrape it, so the folders are not walked each time.
constexpr std::chrono::seconds disk_measure_interval{2};

/// A file that goes away meanwhile counts for nothing.
uint64_t bytes_in_folder(const std::filesystem::path& folder) {
  uint64_t total = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (const uintmax_t size = entry->file_size(error); !error) total += size;
  }
  return total;
}

std::optional<uint32_t> place_among(const v1::Producers& producers, const Address& key) {
  const auto found = std::ranges::find(producers.producers(), key.str(), &v1::Producer::key);
  if (found == producers.producers().end()) return std::nullopt;
  return found - producers.producers().begin();
}

void add_watch_page(Routes& routes, const std::string& path, std::function<Page()> make) {
  routes.add_pages(path, [path, make = std::move(make)](const PageRequest& request) {
    Page page = request.path == path ? make() : Page{.status = 404, .body = "not found\n"};
    page.headers.emplace_back("Cache-Control", "no-store");
    return page;
  });
}

}  // namespace

Watch::Watch(Home home, const Config& config, Store& store, const Submitter& replica, p2p::Transport& transport)
    : home_(std::move(home)),
      max_mempool_transactions_(config.mempool.max_transactions),
      store_(&store),
      replica_(&replica),
      transport_(&transport) {}

void Watch::add_routes(Routes& routes) {
  add_watch_page(routes, "/metrics",
                 [this] { return Page{.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = scrape()}; });
  // A fault ends the process, so a node that answers is well.
  add_watch_page(routes, "/healthz", [] { return Page{.body = "ok\n"}; });
  add_watch_page(routes, "/readyz", [this] {
    const auto state = store_->snapshot();
    const Verdict ready =
        check_ready(replica_->status().catching_up, state->height().value, state->block().header().time_ms(),
                    contracts::chain_of(*state).parameters().block_interval_ms());
    return ready ? Page{.body = "ready\n"} : Page{.status = 503, .body = "not ready: " + ready.error().detail + '\n'};
  });
}

void Watch::committed(const CommittedBlock& committed, const consensus::Signer* signer) {
  const auto place = signer == nullptr
                         ? std::nullopt
                         : place_among(contracts::tables::last_producers.get(store_->state()), signer->key().address());
  const auto now = Clock::now();
  const std::scoped_lock lock(totals_mutex_);
  if (const auto before = std::exchange(totals_.last_commit, now)) {
    totals_.block_gap_seconds.observe(std::chrono::duration<double>(now - *before).count());
  }
  ++totals_.blocks;
  totals_.late_blocks += committed.certificate.round() > 0;
  totals_.built_blocks += place && committed.block.header.builder() == signer->key().address().view();
  totals_.transactions += committed.receipts.size();

  const auto count_penalties = [this](const auto& events) {
    for (const v1::Event& event : events) {
      if (event.payment().lost() > 0) ++totals_.penalties[event.payment().reason()];
    }
  };
  count_penalties(committed.events);
  for (const v1::Receipt& receipt : committed.receipts) {
    totals_.failed_transactions += receipt.code() != v1::CODE_OK;
    count_penalties(receipt.events());
  }

  totals_.is_producer = place.has_value();
  totals_.is_signer_halted = signer != nullptr && signer->halted();
  const bool missed =
      place && std::ranges::count(committed.certificate.precommits(), *place, &v1::Precommit::producer) == 0;
  totals_.unsigned_streak = missed ? totals_.unsigned_streak + 1 : 0;
}

void Watch::include(MetricSource source) {
  const std::scoped_lock lock(scrape_mutex_);
  sources_.push_back(std::move(source));
}

std::string Watch::scrape() {
  MetricList metrics;
  add_chain_metrics(metrics, *store_->snapshot());
  add_consensus_metrics(metrics);
  add_peer_metrics(metrics);
  add_process_metrics(metrics);
  const std::scoped_lock lock(scrape_mutex_);
  add_store_metrics(metrics);
  for (const MetricSource& source : sources_) source(metrics);
  return metrics.text();
}

void Watch::add_consensus_metrics(MetricList& metrics) {
  const NodeStatus status = replica_->status();
  metrics.gauge("crosscheck_catching_up", "1 while the node fetches blocks that it missed", status.catching_up);
  metrics.gauge("crosscheck_mempool_transactions", "Transactions that wait for a block", status.mempool_transactions);
  metrics.gauge("crosscheck_mempool_max_transactions", "The most that may wait", max_mempool_transactions_);

  Totals totals = [this] {
    const std::scoped_lock lock(totals_mutex_);
    return totals_;
  }();
  metrics.counter("crosscheck_blocks_total", "Blocks committed", totals.blocks);
  metrics.counter("crosscheck_late_blocks_total", "Blocks that took more than one round", totals.late_blocks);
  metrics.histogram("crosscheck_block_gap_seconds", "Time between commits on this node", totals.block_gap_seconds);
  metrics.counter("crosscheck_transactions_total", "Transactions in those blocks", totals.transactions);
  metrics.counter("crosscheck_failed_transactions_total", "Those that a contract refused", totals.failed_transactions);
  for (int number = v1::REASON_FALSE_SOLUTION; number <= v1::Reason_MAX; ++number) {
    const auto reason = static_cast<v1::Reason>(number);
    metrics.counter("crosscheck_penalties_total", "Bonds that anyone lost, by reason", totals.penalties[reason],
                    {{"reason", label_of(words(reason))}});
  }
  metrics.gauge("crosscheck_is_producer", "1 if this node's key was due to sign the latest block", totals.is_producer);
  metrics.counter("crosscheck_built_blocks_total", "Final blocks that it built", totals.built_blocks);
  metrics.gauge("crosscheck_unsigned_blocks", "The latest blocks in a row whose certificates lack its signature",
                totals.unsigned_streak);
  metrics.gauge("crosscheck_signer_halted", "1 if it has stopped signing, lest it sign twice", totals.is_signer_halted);
}

void Watch::add_peer_metrics(MetricList& metrics) {
  const auto promise = std::make_shared<std::promise<std::pair<v1::GetPeersResponse, int>>>();
  auto answer = promise->get_future();
  transport_->with_overlay([promise](p2p::Overlay& overlay, p2p::Time now) {
    promise->set_value({overlay.counts(), overlay.list(now).bans_size()});
  });
  // The transport never blocks, so it is silent only while the node starts or stops.
  if (answer.wait_for(std::chrono::seconds(1)) != std::future_status::ready) return;
  const auto [counts, bans] = answer.get();
  for (const auto& [direction, count] : {std::pair{"inbound", counts.inbound()}, {"outbound", counts.outbound()}}) {
    metrics.gauge("crosscheck_peers", "Connected peers", count, {{"direction", direction}});
  }
  metrics.gauge("crosscheck_known_nodes", "Nodes in the address book", counts.known());
  metrics.gauge("crosscheck_bans", "Node ids and addresses that are banned", bans);
}

void Watch::add_store_metrics(MetricList& metrics) {
  if (!disk_ || Clock::now() > disk_->measured + disk_measure_interval) {
    std::error_code error;
    disk_ = DiskUse{Clock::now(), {}, std::filesystem::space(home_.store_folder(), error)};
    for (const auto& folder : {home_.store_folder(), home_.index_folder(), home_.snapshots_folder()}) {
      disk_->folder_bytes[folder.filename()] = bytes_in_folder(folder);
    }
  }
  metrics.gauge("crosscheck_first_height", "The first block that the store holds", store_->first_height().value);
  for (const auto& [folder, bytes] : disk_->folder_bytes) {
    metrics.gauge("crosscheck_data_bytes", "The size of each folder of data", bytes, {{"folder", folder}});
  }
  if (disk_->space.available != static_cast<uintmax_t>(-1)) {
    metrics.gauge("crosscheck_disk_free_bytes", "Space left on the store's disk", disk_->space.available);
  }
}

}  // namespace crosscheck::node
