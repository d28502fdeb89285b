#include "node/node.h"

#include <spdlog/spdlog.h>

#include "node/api/api_server.h"
#include "node/config.h"
#include "node/exchange/exchange.h"
#include "node/index/reader_service.h"
#include "node/peers/routes.h"
#include "node/peers/settings.h"
#include "node/repair/freezing.h"
#include "node/repair/health.h"
#include "node/runtime/disk_file.h"
#include "node/runtime/replica_runner.h"
#include "node/scores/score_runner.h"
#include "node/site/site.h"
#include "node/snapshot/archivist.h"
#include "node/store/store.h"
#include "node/user_services.h"
#include "node/watch/watch.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time progress_log_interval{10'000};

/// All that the home folder says.
struct NodeSettings {
  Config config;
  v1::Genesis genesis;
  p2p::TransportSettings transport;
  std::optional<SecretKey> signing_key;
  /// Signs sums of scores.
  std::optional<SecretKey> host_key;
};

Result<NodeSettings> read_node_settings(const Home& home, const std::optional<SecretKey>& bonded_key) {
  auto config = read_config(home);
  CROSSCHECK_TRY(config);
  auto genesis = read_genesis(home);
  CROSSCHECK_TRY(genesis);
  const auto signing_key = read_signing_key(home);
  CROSSCHECK_TRY(signing_key);
  auto transport = transport_settings(home, *config, genesis->chain_id());
  CROSSCHECK_TRY(transport);
  return NodeSettings{std::move(*config), std::move(*genesis), std::move(*transport), *signing_key,
                      *signing_key ? *signing_key : bonded_key};
}

class RunningNode final : public Node, private p2p::TransportListener {
 public:
  RunningNode(const Home& home, const NodeSettings& settings, std::unique_ptr<Store> store,
              std::unique_ptr<p2p::Transport> transport, FaultHandler on_fault)
      : home_(home),
        on_fault_(std::move(on_fault)),
        peer_address_{settings.config.peers.listen.host, transport->port()},
        space_watch_(home.store_folder()),
        store_(std::move(store)),
        transport_(std::move(transport)),
        log_(home.consensus_log_file()),
        signing_record_(home.signing_record_file()),
        signer_(settings.signing_key ? make_signer(*settings.signing_key, settings.genesis.chain_id()) : nullptr),
        replica_({.store = store_.get(), .network = transport_.get(), .log = &log_, .signer = signer_.get()},
                 settings.genesis, {settings.config.mempool.max_transactions, settings.config.mempool.max_bytes}),
        archivist_(*store_, *transport_, home.snapshots_folder(), settings.config.store),
        exchange_(*store_, *transport_, replica_),
        scores_(settings.transport, settings.host_key, home.data_folder() / "scores", *transport_),
        watch_(home, settings.config, *store_, replica_, *transport_) {}

  ~RunningNode() override {
    api_.reset();
    transport_->stop();
    replica_.stop();
    archivist_.stop();
    exchange_loop_.stop();
    spdlog::info("stopped at height {}", store_->height().value);
  }

  Verdict run(const NodeSettings& settings) {
    const auto on_purge = [this](std::span<const ItemId> items) {
      scores_.release_snapshots();
      reader_->purge(items);
    };
    auto user_services = UserServices::start(home_, *store_, replica_, on_purge, [this](const std::exception& failure) {
      fail({Code::file_error, failure.what()});
    });
    CROSSCHECK_TRY(user_services);
    user_services_ = std::move(*user_services);
    reader_ = ReaderService::start(home_, settings.config.index, *store_,
                                   [this](const std::exception& failure) { fail({Code::file_error, failure.what()}); });
    replica_.on_commit([this](const SharedCommit& /*committed*/) { reader_->wake(); });
    auto api = ApiServer::start(home_, settings.config.api, routes(settings), *store_, replica_, exchange_,
                                [this](const Error& error) { fail(error); });
    CROSSCHECK_TRY(api);
    api_ = std::move(*api);
    spdlog::info("{} the chain {} from height {}; peers on {}, gRPC on {}", signer_ ? "producing" : "following",
                 settings.genesis.chain_id(), store_->height().value, peer_address(), grpc_address());
    replica_.on_commit([this](const SharedCommit& committed) {
      log_progress(*committed);
      archivist_.committed(committed);
      scores_.committed(store_->snapshot(), [this] { return replica_.status().catching_up; });
      watch_.committed(*committed, signer_.get());
      if (!signer_) look_for_signing_key(committed->block.header.chain_id());
      tell_exchange([this, committed] { exchange_.committed(*committed, clock_.steady()); });
    });
    const auto failed = [this](const std::exception& failure) { fail({Code::file_error, failure.what()}); };
    exchange_loop_.start("exchange", [this] { return tick_exchange(); }, failed);
    archivist_.start(failed);
    scores_.start(failed);
    replica_.start(failed);
    transport_->start(*this);
    return {};
  }

  std::string grpc_address() const override { return api_->grpc_address().text(); }
  std::string http_address() const override { return api_->http_address().text(); }
  std::string peer_address() const override { return peer_address_.text(); }
  void include_metrics(MetricSource source) override { watch_.include(std::move(source)); }

 private:
  /// What the API serves beside its own services.
  Routes routes([[maybe_unused]] const NodeSettings& settings) {
    Routes routes;
    add_site(routes);
    watch_.add_routes(routes);
    add_peer_routes(routes, *transport_);
    reader_->add_routes(routes);
    add_backup(routes, home_, *store_, archivist_);
    user_services_->add_to(routes);
    scores_.add_routes(routes);
    return routes;
  }

  void peer_up(p2p::PeerId peer) override {
    replica_.peer_up(peer);
    scores_.peer_up(peer);
    tell_exchange([this, peer] { exchange_.peer_up(peer, clock_.steady()); });
  }

  void peer_down(p2p::PeerId peer) override {
    replica_.peer_down(peer);
    archivist_.peer_down(peer);
    scores_.peer_down(peer);
    tell_exchange([this, peer] { exchange_.peer_down(peer, clock_.steady()); });
  }

  void received(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) override {
    if (channel == p2p::Channel::snapshot) return archivist_.received(peer, std::move(message));
    if (channel != p2p::Channel::exchange) return replica_.received(peer, channel, std::move(message));
    tell_exchange([this, peer, message = std::move(message)] { exchange_.receive(peer, *message, clock_.steady()); });
  }

  void told(p2p::PeerId link, const p2p::NodeId& sender, const p2p::SharedBytes& message) override {
    scores_.told(link, sender, message);
  }

  void tell_exchange(EventLoop::Task task) { exchange_loop_.post(EventLoop::Priority::bulk, std::move(task)); }

  p2p::Time tick_exchange() {
    if (const p2p::Time now = clock_.steady(); now >= next_tick_) {
      next_tick_ = now + PeerService::tick_interval;
      exchange_.tick(now);
      if (const auto warning = space_watch_.check(now)) spdlog::warn("{}", *warning);
    }
    return next_tick_;
  }

  /// An empty store is no sign of a new chain: it may have been lost with the record. A key is made with its record, so
  /// the signer is never told that it is at genesis, where it would do without one.
  std::unique_ptr<consensus::Signer> make_signer(const SecretKey& key, const std::string& chain_id) {
    return std::make_unique<consensus::Signer>(key, chain_id, signing_record_, std::max(store_->height(), Height{1}));
  }

  /// A follower that bonds must sign from its first block as a producer, or a small network would wait for its restart.
  void look_for_signing_key(const std::string& chain_id) {
    const auto key = read_signing_key(home_);
    if (!key && !std::exchange(reported_key_fault_, true)) spdlog::error("{}", key.error().detail);
    if (!key || !*key) return;
    signer_ = make_signer(**key, chain_id);
    replica_.sign_with(*signer_);
    spdlog::info("found the signing key {}", (*key)->address().hex());
  }

  void log_progress(const CommittedBlock& committed) {
    unlogged_transactions_ += committed.block.transactions.size();
    if (clock_.steady() < next_progress_log_) return;
    next_progress_log_ = clock_.steady() + progress_log_interval;
    spdlog::info("height {}, after {} more transactions", committed.block.height().value,
                 std::exchange(unlogged_transactions_, 0));
  }

  void fail(Error error) {
    if (failed_.exchange(true)) return;
    if (!error.detail.contains("crosscheck verify")) error.detail += "; `crosscheck verify` checks the store";
    spdlog::critical("the node must stop: {}", error.detail);
    if (on_fault_) on_fault_(error);
  }

  Home home_;
  FaultHandler on_fault_;
  std::atomic<bool> failed_ = false;
  SystemClock clock_;
  Endpoint peer_address_;
  p2p::Time next_tick_{0};
  p2p::Time next_progress_log_{0};
  size_t unlogged_transactions_ = 0;
  SpaceWatch space_watch_;
  bool reported_key_fault_ = false;

  std::unique_ptr<Store> store_;
  std::unique_ptr<p2p::Transport> transport_;
  DiskFile log_;
  DiskFile signing_record_;
  std::unique_ptr<consensus::Signer> signer_;
  ReplicaRunner replica_;
  Archivist archivist_;
  Exchange exchange_;
  ScoreRunner scores_;
  EventLoop exchange_loop_;
  Watch watch_;
  std::unique_ptr<ReaderService> reader_;
  std::unique_ptr<UserServices> user_services_;
  std::unique_ptr<ApiServer> api_;
};

Result<std::unique_ptr<Node>> start_node(const Home& home, Node::FaultHandler on_fault,
                                         const std::optional<SecretKey>& bonded_key) {
  const auto settings = read_node_settings(home, bonded_key);
  CROSSCHECK_TRY(settings);
  spdlog::set_level(spdlog::level::from_str(settings->config.log_level));
  // The store's lock comes first: it keeps a second process away from the log and the signing record.
  auto store =
      Store::open(home.store_folder(), settings->genesis, size_t{settings->config.store.cache_mebibytes} << 20U);
  CROSSCHECK_TRY(store);
  CROSSCHECK_TRY(check_state_root(**store));
  auto transport = p2p::Transport::listen(settings->transport);
  CROSSCHECK_TRY(transport);
  auto node =
      std::make_unique<RunningNode>(home, *settings, std::move(*store), std::move(*transport), std::move(on_fault));
  CROSSCHECK_TRY(node->run(*settings));
  return node;
}

}  // namespace

Result<std::unique_ptr<Node>> Node::start(const std::filesystem::path& home, FaultHandler on_fault,
                                          const std::optional<SecretKey>& bonded_key) {
  try {
    return start_node(Home{home}, std::move(on_fault), bonded_key);
  } catch (const std::runtime_error& failure) {
    return reject(Code::file_error, "{}", failure.what());
  }
}

}  // namespace crosscheck::node
