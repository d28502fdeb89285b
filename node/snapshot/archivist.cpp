#include "node/snapshot/archivist.h"

#include <spdlog/spdlog.h>

#include "contracts/producers/governance.h"
#include "node/snapshot/transfer.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

constexpr p2p::Time pruning_interval{1000};
/// Pruning shares the store's writer with blocks, so it works in short spells and rests four times as long.
constexpr p2p::Time pruning_spell{10};
constexpr int pruning_rest_factor = 4;

/// One being made and one waiting. On a disk that is slower still, the next is skipped.
constexpr int max_unfinished_snapshots = 2;

struct SnapshotGivenUp {};

}  // namespace

Archivist::Archivist(Store& store, p2p::Network& network, std::filesystem::path folder, const StoreConfig& config)
    : store_(&store),
      folder_(std::move(folder)),
      config_(config),
      server_(network, store, folder_),
      reclaimed_below_(store.first_height()) {}

void Archivist::start(const EventLoop::Failed& failed) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, absent)) {
    if (entry.path().extension() == SnapshotFile::unfinished_extension) std::filesystem::remove_all(entry);
  }
  mark_if_due();
  keeping_loop_.start("archivist", [this] { return prune(); }, failed);
  serving_loop_.start("snapshots", [this] { return server_.advance(clock_.steady()); }, failed);
}

void Archivist::stop() {
  stopping_ = true;
  serving_loop_.stop();
  keeping_loop_.stop();
}

void Archivist::committed(const SharedCommit& committed) {
  if (marked_) {
    ++unfinished_;
    keeping_loop_.post(EventLoop::Priority::bulk, [this, state = std::exchange(marked_, nullptr), committed]() mutable {
      // The task outlives its run, and a state that is still held would keep pruned blocks on the disk.
      make(*std::exchange(state, nullptr), committed->block);
      --unfinished_;
    });
  }
  mark_if_due();
}

void Archivist::peer_down(p2p::PeerId peer) {
  serving_loop_.post(EventLoop::Priority::urgent, [this, peer] { server_.peer_down(peer); });
}

void Archivist::received(p2p::PeerId peer, p2p::SharedBytes message) {
  serving_loop_.post(EventLoop::Priority::urgent,
                     [this, peer, message = std::move(message)] { server_.receive(peer, *message); });
}

void Archivist::mark_if_due() {
  const uint64_t height = store_->height().value;
  const uint32_t interval = config_.snapshot_interval_blocks;
  if (interval != 0 && height != 0 && height % interval == 0 && unfinished_ < max_unfinished_snapshots)
    marked_ = store_->snapshot();
}

void Archivist::make(const Snapshot& state, const Block& next) {
  const uint64_t height = state.height().value;
  const p2p::Time began = clock_.steady();
  Verdict verdict;
  try {
    verdict = make_snapshot(*store_, state, next, folder_, [this] {
      if (stopping_) throw SnapshotGivenUp{};
    });
    const std::vector<Height> heights = SnapshotFile::finished_heights(folder_);
    for (size_t place = 0; verdict && place + snapshots_kept < heights.size(); ++place) {
      // After a rollback the later ones may lie past the store's end, and only this one can repair it.
      if (heights[place] < state.height())
        std::filesystem::remove(SnapshotFile::finished_path(folder_, heights[place]));
    }
  } catch (const SnapshotGivenUp&) {
    return;
  } catch (const DiskFault&) {
    throw;
  } catch (const std::runtime_error& fault) {
    // The chain can go on without a snapshot.
    return spdlog::warn("no snapshot of height {}: {}", height, fault.what());
  }
  if (verdict) return spdlog::info("made a snapshot of height {} in {} ms", height, (clock_.steady() - began).count());
  if (verdict.error().code == Code::not_found) {
    return spdlog::info("no snapshot of height {}: this node lacks some of the blocks just before it", height);
  }
  throw DiskFault(fmt::format("the store is damaged: it does not match block {}; run `crosscheck verify`", height + 1));
}

p2p::Time Archivist::prune() {
  const p2p::Time began = clock_.steady();
  if (began < next_pruning_) return next_pruning_;
  const Height needed = first_needed();
  while (store_->first_height() < needed) {
    store_->prune(store_->first_height() + 1);
    const p2p::Time now = clock_.steady();
    if (now >= began + pruning_spell) return next_pruning_ = now + (now - began) * pruning_rest_factor;
  }
  // Reclaiming may rewrite all that is held, so it waits until a quarter as much has gone.
  const Height first = store_->first_height();
  if (4 * (first.value - reclaimed_below_.value) > store_->height().value + 1 - first.value) {
    reclaimed_below_ = first;
    Database& database = store_->database();
    database.reclaim(Table::history, history_key({0}, BlockPart::body), history_key(first, BlockPart::body));
    database.reclaim(Table::receipts, Bytes(1, '\0'), Bytes(TransactionId::size, '\xff'));
    database.reclaim(Table::blobs, blob_key(Blob::chunk), blob_key(Blob::document));
  }
  return next_pruning_ = clock_.steady() + pruning_interval;
}

// The blocks after the oldest snapshot stay, for peers that start from it and for a repair. So does a transaction's
// lifetime of blocks before it, which covers the replay window of any later height.
Height Archivist::first_needed() const {
  if (config_.keep_blocks == 0) return {1};
  const std::vector<Height> snapshots = SnapshotFile::finished_heights(folder_);
  const auto latest = store_->snapshot();
  if (snapshots.empty() || snapshots.front() > latest->height()) return {1};
  const auto first_of_last = [](uint64_t blocks, Height last) { return last.value - std::min(blocks, last.value) + 1; };
  return {std::min(first_of_last(config_.keep_blocks, latest->height()),
                   first_of_last(contracts::longest_lifetime(*latest), snapshots.front()))};
}

}  // namespace crosscheck::node
