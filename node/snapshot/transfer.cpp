#include "node/snapshot/transfer.h"

#include "consensus/producer_set.h"
#include "contracts/producers/governance.h"
#include "contracts/tables.h"
#include "node/runtime/work_folder.h"
#include "node/snapshot/cutting.h"
#include "node/store/handovers.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

constexpr size_t tree_shards = 256;

/// The store keeps the state in order of key, and a snapshot needs it in order of path. This deals it out by the path's
/// first byte, through a scratch file.
class DealtState {
 public:
  DealtState(const Snapshot& state, const std::filesystem::path& scratch, const std::function<void()>& check_in)
      : file_(SnapshotFile::create(scratch)) {
    constexpr size_t page_keys = 4096;
    constexpr size_t most_held_bytes = size_t{128} << 10U;
    uint32_t spills = 0;
    for (Bytes after;; check_in()) {
      const auto page = state.scan("", after, page_keys);
      if (page.empty()) return;
      for (const auto& [key, value] : page) {
        Shard& shard = shards_[sha256(key).bytes[0]];
        append_state_entry(shard.held, key, value);
        if (shard.held.size() < most_held_bytes) continue;
        file_->append(shard.spilled.emplace_back(spills++), shard.held);
        shard.held.clear();
      }
      after = page.back().first;
    }
  }

  Bytes take(uint8_t number) {
    Shard shard = std::move(shards_[number]);
    for (const uint32_t spill : shard.spilled) shard.held += file_->read_own(spill);
    return std::move(shard.held);
  }

 private:
  struct Shard {
    Bytes held;
    std::vector<uint32_t> spilled;
  };

  std::unique_ptr<SnapshotFile> file_;
  std::vector<Shard> shards_{tree_shards};
};

void update_tree(StateTree& tree, std::vector<StateLeaf> leaves, Database::Batch& batch) {
  for (const PageWrite& page : tree.update(std::move(leaves))) batch.put_or_erase(Table::tree, page.key, page.value);
}

void add_state_piece(std::vector<StateEntry> entries, StateTree& tree, Database::Batch& batch) {
  std::vector<StateLeaf> leaves;
  leaves.reserve(entries.size());
  for (StateEntry& entry : entries) {
    batch.put(Table::state, entry.key, entry.value);
    // Documents are not in a snapshot: the node asks its peers for them once it runs.
    if (entry.key.front() == contracts::tables::items.prefix) {
      BlobStore::await_document(batch, ItemId::of(entry.key.substr(1)));
    }
    leaves.push_back(std::move(entry.leaf));
  }
  update_tree(tree, std::move(leaves), batch);
}

void add_window_piece(std::span<const WindowBlock> blocks, const Manifest& manifest, Database::Batch& batch) {
  for (const WindowBlock& block : blocks) {
    const Height height{block.header.height()};
    if (!block.transaction_ids.empty()) {
      batch.put(Table::history, history_key(height, BlockPart::transaction_ids), block.transaction_ids);
    }
    if (height != manifest.height()) continue;
    v1::BlockSummary summary;
    summary.set_hash(manifest.next_header().parent());
    *summary.mutable_header() = block.header;
    summary.set_state_root(manifest.next_header().state_root());
    summary.set_receipts_root(manifest.next_header().receipts_root());
    batch.put(Table::history, history_key(height, BlockPart::summary), summary.SerializeAsString());
    batch.put(Table::history, history_key(height, BlockPart::certificate), manifest.certificate().SerializeAsString());
  }
  put_height(batch, window_start_key, {blocks.back().header.height()});
}

}  // namespace

Verdict make_snapshot(const Store& store, const Snapshot& state, const Block& next, const std::filesystem::path& folder,
                      const std::function<void()>& check_in) {
  const uint64_t window_blocks = std::min<uint64_t>(contracts::longest_lifetime(state), state.height().value);
  CROSSCHECK_TRY(store.check_held({next.height().value - window_blocks}));
  const WorkFolder work(folder / fmt::format("making{}", SnapshotFile::unfinished_extension));
  DealtState dealt(state, work.path() / "scratch", check_in);
  const auto file = SnapshotFile::create(work.path() / "pieces");
  const auto read_block = [&](Height height) -> Result<Bytes> {
    if (auto block = store.encoded_block(height)) return std::move(*block);
    return reject(Code::bad_proof, "block {} is missing", height.value);
  };
  CROSSCHECK_TRY(cut_snapshot(
      {next.header, next.parent_commit, window_blocks, [&](uint8_t shard) { return dealt.take(shard); }, read_block},
      [&](uint32_t number, ByteView piece) {
        check_in();
        file->append(number, piece);
      }));
  file->finish(SnapshotFile::finished_path(folder, state.height()));
  return {};
}

Verdict restore_store(SnapshotFile& file, const v1::Genesis& genesis, const std::filesystem::path& folder,
                      size_t cache_bytes, const PieceProgress& progress) {
  const auto first_piece = file.read(manifest_piece);
  CROSSCHECK_TRY(first_piece);
  const auto manifest = Manifest::parse(*first_piece);
  CROSSCHECK_TRY(manifest);
  if (manifest->next_header().chain_id() != genesis.chain_id()) {
    return reject(Code::not_allowed, "the snapshot is not of the chain {}", genesis.chain_id());
  }

  Database database(folder, cache_bytes / 8);
  StateTree tree([&](ByteView key) { return database.get(Table::tree, key); }, cache_bytes / 2);
  for (uint32_t number = manifest_piece + 1; number < manifest->pieces(); ++number) {
    progress(number, manifest->pieces());
    const auto piece = file.read(number);
    CROSSCHECK_TRY(piece);
    Database::Batch batch(database);
    if (number < manifest->first_window_piece()) {
      auto entries = manifest->state_piece(number, *piece);
      CROSSCHECK_TRY(entries);
      add_state_piece(std::move(*entries), tree, batch);
    } else {
      const auto blocks = manifest->window_piece(number, *piece);
      CROSSCHECK_TRY(blocks);
      add_window_piece(*blocks, *manifest, batch);
    }
    database.write(batch);
  }
  CROSSCHECK_TRY(manifest->check_window_length([&](uint32_t number) { return file.read_own(number); }));
  invariant(tree.root().view() == manifest->next_header().state_root(), "checked pieces add up to the state root");
  // A full round of turns writes every page, and leaves no journal for the first start to replay.
  for (size_t turn = 0; turn < tree_shards; ++turn) {
    Database::Batch batch(database);
    update_tree(tree, {}, batch);
    database.write(batch);
  }

  Database::Batch batch(database);
  put_origin(batch, genesis);
  const v1::Producers signers = contracts::tables::last_producers.get(Snapshot(database, {}));
  if (consensus::ProducerSet::from(signers).value().hash().view() != manifest->next_header().producers_hash()) {
    record_handover(batch, {manifest->height(), signers});
  }
  put_height(batch, height_key, manifest->height());
  put_height(batch, first_height_key, manifest->height() + 1);
  database.write_durably(batch);
  progress(manifest->pieces(), manifest->pieces());
  return {};
}

}  // namespace crosscheck::node
