#include "node/snapshot/join.h"

#include <future>

#include "node/peers/settings.h"
#include "node/repair/stopped_store.h"
#include "node/runtime/event_loop.h"
#include "node/runtime/work_folder.h"
#include "node/snapshot/transfer.h"
#include "p2p/transport/transport.h"

namespace crosscheck::node {
namespace {

using JoinReporter = std::function<void(const JoinProgress&)>;

/// Runs a fetch on a thread of its own, fed by the transport's.
class FetchRunner final : private p2p::TransportListener {
 public:
  FetchRunner(p2p::Transport& transport, SnapshotFetch& fetch) : transport_(&transport), fetch_(&fetch) {}

  Verdict run(const JoinReporter& progress) {
    std::promise<Verdict> ending;
    const auto advance = [&, ended = false]() mutable {
      constexpr p2p::Time tick{50};
      if (ended) return clock_.steady() + tick;
      fetch_->advance(clock_.steady());
      const auto& manifest = fetch_->manifest();
      progress(manifest ? JoinProgress{JoinProgress::Stage::fetching, manifest->height(), fetch_->pieces_held(),
                                       manifest->pieces()}
                        : JoinProgress{});
      ended = fetch_->outcome().has_value();
      if (ended) ending.set_value(*fetch_->outcome());
      return clock_.steady() + tick;
    };
    std::future<Verdict> outcome = ending.get_future();
    loop_.start("join", advance, [&](const std::exception&) { ending.set_exception(std::current_exception()); });
    transport_->start(*this);
    outcome.wait();
    transport_->stop();
    loop_.stop();
    return outcome.get();
  }

 private:
  void peer_up(p2p::PeerId peer) override {
    loop_.post(EventLoop::Priority::urgent, [this, peer] { fetch_->peer_up(peer, clock_.steady()); });
  }

  void peer_down(p2p::PeerId peer) override {
    loop_.post(EventLoop::Priority::urgent, [this, peer] { fetch_->peer_down(peer); });
  }

  void received(p2p::PeerId peer, p2p::Channel channel, p2p::SharedBytes message) override {
    if (channel != p2p::Channel::snapshot) return;
    loop_.post(EventLoop::Priority::urgent,
               [this, peer, message = std::move(message)] { fetch_->receive(peer, *message, clock_.steady()); });
  }

  p2p::Transport* transport_;
  SnapshotFetch* fetch_;
  SystemClock clock_;
  EventLoop loop_;
};

}  // namespace

Result<Joined> join_from_snapshot(const Home& home, const TrustedHeader& trusted, const JoinReporter& progress) {
  CROSSCHECK_TRY(check_no_store(home));
  const auto config = read_config(home);
  CROSSCHECK_TRY(config);
  const auto genesis = read_genesis(home);
  CROSSCHECK_TRY(genesis);
  const auto settings = transport_settings(home, *config, genesis->chain_id());
  CROSSCHECK_TRY(settings);
  const auto transport = p2p::Transport::listen(*settings);
  CROSSCHECK_TRY(transport);

  const auto download = home.snapshots_folder() / fmt::format("download{}", SnapshotFile::unfinished_extension);
  SnapshotFetch fetch(**transport, genesis->chain_id(), trusted, download, SystemClock().steady());
  CROSSCHECK_TRY(FetchRunner(**transport, fetch).run(progress));

  const Manifest& manifest = *fetch.manifest();
  const WorkFolder work(home.store_folder().string() + ".restoring");
  CROSSCHECK_TRY(restore_store(fetch.file(), *genesis, work.path(), size_t{config->store.cache_mebibytes} << 20U,
                               [&](uint32_t done, uint32_t total) {
                                 progress({JoinProgress::Stage::restoring, manifest.height(), done, total});
                               }));
  // The snapshot comes first: it is what the store is verified and repaired from.
  fetch.file().finish(SnapshotFile::finished_path(home.snapshots_folder(), manifest.height()));
  std::filesystem::rename(work.path(), home.store_folder());
  sync_folder(home.data_folder());
  return Joined{manifest.height(), Hash::of(manifest.next_header().state_root()), fetch.file().size_bytes()};
}

}  // namespace crosscheck::node
