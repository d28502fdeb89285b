#include "node/repair/stopped_store.h"
#include "node/replica/chain.h"
#include "node/replica/environment.h"
#include "node/snapshot/transfer.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

template <class Message>
std::optional<Message> readable_part(const StoppedStore& source, Height height, BlockPart part) {
  const auto bytes = source.readable(Table::history, history_key(height, part));
  Message message;
  return bytes && message.ParseFromString(*bytes) ? std::optional(std::move(message)) : std::nullopt;
}

Result<Block> checked_block(v1::Block wire, std::string_view chain_id) {
  Block block;
  block.header.Swap(wire.mutable_header());
  block.parent_commit.Swap(wire.mutable_parent_commit());
  // No hash covers these, so they can only be damage.
  block.header.DiscardUnknownFields();
  block.parent_commit.DiscardUnknownFields();
  for (v1::Transaction& unchecked : *wire.mutable_transactions()) {
    auto transaction = check_transaction(std::move(unchecked), chain_id);
    CROSSCHECK_TRY(transaction);
    block.transactions.push_back(std::move(*transaction));
  }
  if (transactions_root(block.transactions).view() != block.header.transactions_root()) {
    return reject(Code::bad_proof, "its transactions do not match its header");
  }
  return block;
}

Verdict replay_next_block(const StoppedStore& source, Chain& chain) {
  const consensus::Tip& tip = chain.tip();
  auto wire = readable_part<v1::Block>(source, tip.next_height(), BlockPart::body);
  if (!wire) return reject(Code::file_error, "the block is missing or unreadable");
  auto certificate = readable_part<v1::Certificate>(source, tip.next_height(), BlockPart::certificate);
  if (!certificate) return reject(Code::file_error, "its certificate is missing or unreadable");
  certificate->DiscardUnknownFields();
  CROSSCHECK_TRY(consensus::verify_certificate(tip.chain_id, tip.producers, tip.next_height(),
                                               header_hash(wire->header()), *certificate));
  auto block = checked_block(std::move(*wire), tip.chain_id);
  CROSSCHECK_TRY(block);
  auto candidate = chain.execute(std::move(*block));
  CROSSCHECK_TRY(candidate);
  chain.commit(std::move(*candidate), std::move(*certificate));
  return {};
}

Verdict restore_base(const StoppedStore& source, const WorkFolder& folder, std::optional<Height> last, Replay& replay,
                     const RepairProgress& progress) {
  const Height first = source.first_height();
  const Height limit = last.value_or(source.recorded_height().value_or(Height{UINT64_MAX}));
  for (const Height height : SnapshotFile::finished_heights(source.snapshots_folder)) {
    if (height + 1 < first) continue;
    if (height > limit) {
      if (!last) break;
      return reject(Code::out_of_range,
                    "nothing was changed: this store holds no block below {}, and goes back only "
                    "to its snapshot of height {}",
                    first.value, height.value);
    }
    const auto file = SnapshotFile::open(SnapshotFile::finished_path(source.snapshots_folder, height));
    const auto report = [&](uint32_t, uint32_t) { progress(fmt::format("Restoring snapshot {}", height.value)); };
    const Verdict verdict = file ? restore_store(**file, source.genesis, folder.path(), source.cache_bytes, report)
                                 : std::unexpected(file.error());
    if (verdict) {
      replay.base = height;
      return {};
    }
    replay.bad_snapshots.push_back({"snapshots", std::to_string(height.value), verdict.error().detail + "; delete it"});
    std::filesystem::remove_all(folder.path());
  }
  return reject(Code::not_found,
                "this store holds no block below {}, and {} has no sound snapshot to replay it from; to replace it, "
                "move it away and run `crosscheck join --trust`",
                first.value, source.snapshots_folder.string());
}

}  // namespace

Result<Replay> replay_blocks(const StoppedStore& source, const WorkFolder& folder, std::optional<Height> last,
                             const RepairProgress& progress) {
  Replay replay;
  if (source.first_height() > Height{1}) CROSSCHECK_TRY(restore_base(source, folder, last, replay, progress));
  auto store = Store::open(folder.path(), source.genesis, source.cache_bytes);
  CROSSCHECK_TRY(store);
  replay.store = std::move(*store);
  replay.store->stop_syncing();
  Chain chain(*replay.store, source.genesis.time_ms());
  const Height recorded = source.recorded_height().value_or(Height{0});

  while (chain.tip().height != last) {
    const Height next = chain.tip().next_height();
    // The record of the height may itself be what is damaged.
    if (next > recorded && !source.readable(Table::history, history_key(next, BlockPart::body))) break;
    // Blocks past an upgrade are not bad, and must not be dropped as such.
    if (chain.halt()) return std::unexpected(*chain.halt());
    progress(fmt::format("Replaying block {} of {}", next.value, last.value_or(std::max(recorded, next)).value));
    if (const Verdict verdict = replay_next_block(source, chain); !verdict) {
      replay.bad_block = {next, verdict.error().detail};
      break;
    }
    const auto summary = readable_part<v1::BlockSummary>(source, next, BlockPart::summary);
    if (!replay.first_wrong_result && summary &&
        (summary->state_root() != chain.tip().state_root.view() ||
         summary->receipts_root() != chain.tip().receipts_root.view())) {
      replay.first_wrong_result = next;
    }
  }
  return replay;
}

}  // namespace crosscheck::node
