#include "node/store/store.h"

#include <algorithm>

#include "contracts/genesis.h"
#include "node/store/handovers.h"
#include "node/store/layout.h"

namespace crosscheck::node {
namespace {

/// A quiet chain takes long to fill the log, and its many small writes are slow to replay.
constexpr uint64_t blocks_between_flushes = 4096;

template <class Message>
Message parse_stored(ByteView bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw DiskFault(fmt::format("a {} in the store is damaged; run `crosscheck verify`", message.GetTypeName()));
  }
  return message;
}

template <class Message>
std::optional<Message> read_block_part(const Database& database, Height height, BlockPart part) {
  const auto bytes = database.get(Table::history, history_key(height, part));
  return bytes ? std::optional(parse_stored<Message>(*bytes)) : std::nullopt;
}

Height leading_height(ByteView record) {
  if (record.size() < sizeof(Height)) throw DiskFault("a height in the store is damaged; run `crosscheck verify`");
  return load<Height>(record);
}

Bytes genesis_digest(const v1::Genesis& genesis) { return sha256(genesis.SerializeAsString()).str(); }

void add_transactions(Database::Batch& batch, const CommittedBlock& committed) {
  const Block& block = committed.block;
  invariant(committed.receipts.size() == block.transactions.size(), "each transaction has its receipt");
  Bytes ids;
  std::vector<std::pair<TransactionId, size_t>> places;
  for (const SharedTransaction& transaction : block.transactions) {
    ids.append(transaction->id().view());
    places.emplace_back(transaction->id(), places.size());
  }
  std::ranges::sort(places);

  Bytes record;
  for (const auto& [id, place] : places) {
    const v1::Receipt& receipt = committed.receipts[place];
    record.clear();
    append_little_endian(record, block.height().value);
    receipt.AppendToString(&record);
    batch.put(Table::receipts, id.view(), record);
    for (const v1::Event& event : receipt.events()) {
      if (event.has_item_posted()) BlobStore::await_document(batch, ItemId::of(event.item_posted()));
    }
  }
  if (!ids.empty()) batch.put(Table::history, history_key(block.height(), BlockPart::transaction_ids), ids);
}

}  // namespace

void put_origin(Database::Batch& batch, const v1::Genesis& genesis) {
  batch.put(Table::tree, format_key, std::to_string(Store::format_version));
  batch.put(Table::tree, genesis_key, genesis_digest(genesis));
}

Verdict check_origin(const Database& database, const v1::Genesis& genesis) {
  const auto format = database.get(Table::tree, format_key);
  if (format && *format != std::to_string(Store::format_version)) {
    return reject(Code::file_error, "the store in {} has format {}, but this program reads format {}",
                  database.folder().string(), *format, Store::format_version);
  }
  if (format && database.get(Table::tree, genesis_key) != genesis_digest(genesis)) {
    return reject(Code::file_error,
                  "the store in {} was made from another genesis; restore that genesis.toml, or use a new home",
                  database.folder().string());
  }
  return {};
}

Result<std::unique_ptr<Store>> Store::open(const std::filesystem::path& folder, const v1::Genesis& genesis,
                                           size_t cache_bytes) {
  try {
    auto database = std::make_unique<Database>(folder, cache_bytes / 8);
    CROSSCHECK_TRY(check_origin(*database, genesis));
    const auto format = database->get(Table::tree, format_key);
    std::unique_ptr<Store> store(new Store(std::move(database), cache_bytes));
    if (format) {
      store->resume_chain();
    } else {
      CROSSCHECK_TRY(store->start_chain(genesis));
    }
    return store;
  } catch (const DiskFault& fault) {
    return reject(Code::file_error, "{}", fault.what());
  } catch (const std::runtime_error& damage) {
    return reject(Code::file_error, "{}; run `crosscheck verify`", damage.what());
  }
}

Store::Store(std::unique_ptr<Database> database, size_t cache_bytes)
    : database_(std::move(database)),
      state_(*database_, cache_bytes / 8 * 3),
      blobs_(*database_),
      tree_([this](ByteView key) { return database_->get(Table::tree, key); }, cache_bytes / 2) {}

Verdict Store::start_chain(const v1::Genesis& genesis) {
  const auto changes = contracts::genesis_state(genesis);
  if (!changes) return reject(changes.error().code, "the genesis is not valid: {}", changes.error().detail);
  Database::Batch batch(*database_);
  put_origin(batch, genesis);
  v1::BlockSummary summary;
  summary.mutable_header()->set_chain_id(genesis.chain_id());
  summary.mutable_header()->set_time_ms(genesis.time_ms());
  summary.set_receipts_root(Hash{}.str());
  write_block(batch, std::move(summary), *changes);
  return {};
}

void Store::resume_chain() {
  const Height latest = leading_height(database_->get(Table::tree, height_key).value_or(""));
  auto summary = block_summary(latest);
  if (!summary || summary->state_root() != tree_.root().view()) {
    throw std::runtime_error(fmt::format("the store is damaged: its state tree does not match block {}", latest.value));
  }
  if (const auto first = database_->get(Table::tree, first_height_key)) first_height_ = leading_height(*first).value;
  publish(std::move(*summary));
}

std::optional<Bytes> Store::encoded_block(Height height) const {
  return database_->get(Table::history, history_key(height, BlockPart::body));
}

std::optional<v1::Certificate> Store::certificate(Height height) const {
  return read_block_part<v1::Certificate>(*database_, height, BlockPart::certificate);
}

std::vector<TransactionId> Store::transaction_ids(Height height) const {
  const Bytes bytes = database_->get(Table::history, history_key(height, BlockPart::transaction_ids)).value_or("");
  std::vector<TransactionId> ids(bytes.size() / TransactionId::size);
  for (size_t index = 0; index < ids.size(); ++index) {
    ids[index] = load<TransactionId>(bytes, index * TransactionId::size);
  }
  return ids;
}

std::optional<v1::BlockSummary> Store::block_summary(Height height) const {
  return read_block_part<v1::BlockSummary>(*database_, height, BlockPart::summary);
}

std::vector<v1::Event> Store::block_events(Height height) const {
  const auto stored = read_block_part<v1::Receipt>(*database_, height, BlockPart::events).value_or(v1::Receipt());
  return {stored.events().begin(), stored.events().end()};
}

std::optional<FinalReceipt> Store::receipt(const TransactionId& id) const {
  const auto record = database_->get(Table::receipts, id.view());
  if (!record) return std::nullopt;
  const Height included = leading_height(*record);
  return FinalReceipt{parse_stored<v1::Receipt>(ByteView(*record).substr(sizeof(Height))), included};
}

Verdict Store::check_held(Height height) const {
  const Height first = first_height();
  if (height >= first) return {};
  return reject(Code::not_found, "this node holds no block below {}; ask one that keeps more history", first.value);
}

void Store::prune(Height first_kept) {
  invariant(first_kept <= height(), "the latest block is never pruned");
  const Height first = first_height();
  if (first_kept <= first) return;
  const auto changes_producers = [this](Height height) {
    const v1::Header header = block_summary(height).value_or(v1::BlockSummary()).header();
    return header.producers_hash() != header.next_producers_hash();
  };
  Database::Batch batch(*database_);
  const auto window_start = database_->get(Table::tree, window_start_key);
  if (window_start) batch.erase(Table::tree, window_start_key);
  for (Height height = window_start ? leading_height(*window_start) : first; height < first_kept; height = height + 1) {
    for (const TransactionId& id : transaction_ids(height)) batch.erase(Table::receipts, id.view());
    for (const BlockPart part : {BlockPart::body, BlockPart::events, BlockPart::transaction_ids}) {
      batch.erase(Table::history, history_key(height, part));
    }
    if (changes_producers(height) || changes_producers({height.value - 1})) continue;
    batch.erase(Table::history, history_key(height, BlockPart::summary));
    batch.erase(Table::history, history_key(height, BlockPart::certificate));
  }
  put_height(batch, first_height_key, first_kept);
  // Readers that miss a block must find the reason.
  first_height_ = first_kept.value;
  database_->write(batch);
}

Hash Store::commit(const CommittedBlock& committed, const contracts::Changes& changes) {
  const Height next = committed.block.height();
  invariant(next == height() + 1, "blocks are stored in order");
  // Blocks come in similar sizes, so this spares the batch its regrowing.
  Database::Batch batch(*database_, last_batch_bytes_ + last_batch_bytes_ / 2);
  batch.put(Table::history, history_key(next, BlockPart::body), committed.block.encode());
  batch.put(Table::history, history_key(next, BlockPart::certificate), committed.certificate.SerializeAsString());
  if (!committed.events.empty()) {
    v1::Receipt of_block;
    of_block.mutable_events()->Add(committed.events.begin(), committed.events.end());
    batch.put(Table::history, history_key(next, BlockPart::events), of_block.SerializeAsString());
  }
  add_transactions(batch, committed);
  record_handover(batch, committed.block.header, state_);

  v1::BlockSummary summary;
  summary.set_hash(committed.hash.str());
  *summary.mutable_header() = committed.block.header;
  summary.set_receipts_root(committed.receipts_root.str());
  return write_block(batch, std::move(summary), changes);
}

Hash Store::write_block(Database::Batch& batch, v1::BlockSummary summary, const contracts::Changes& changes) {
  std::vector<StateLeaf> leaves;
  leaves.reserve(changes.size());
  for (const contracts::Change& change : changes) {
    leaves.push_back(StateLeaf::of(change.key, change.value));
    batch.put_or_erase(Table::state, change.key, change.value);
  }

  const std::scoped_lock lock(tree_mutex_);
  for (const PageWrite& page : tree_.update(std::move(leaves))) batch.put_or_erase(Table::tree, page.key, page.value);
  const Height written{summary.header().height()};
  summary.set_state_root(tree_.root().str());
  batch.put(Table::history, history_key(written, BlockPart::summary), summary.SerializeAsString());
  put_height(batch, height_key, written);
  syncs_ ? database_->write_durably(batch) : database_->write(batch);
  last_batch_bytes_ = batch.size_bytes();
  if ((written.value + 1) % blocks_between_flushes == 0) database_->start_flush();

  state_.apply(changes);
  publish(std::move(summary));
  return tree_.root();
}

void Store::publish(v1::BlockSummary summary) {
  auto latest = std::make_shared<const Snapshot>(*database_, std::move(summary));
  const std::scoped_lock lock(snapshot_mutex_);
  snapshot_.swap(latest);
}

std::shared_ptr<const Snapshot> Store::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return snapshot_;
}

StateProof Store::prove(ByteView key) {
  const std::scoped_lock lock(tree_mutex_);
  const auto latest = snapshot();
  return {latest->height(), tree_.prove(key, [&](ByteView leaf_key) { return latest->get(leaf_key); })};
}

}  // namespace crosscheck::node
