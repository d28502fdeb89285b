#include "tests/node/stored_chain.h"

#include <numeric>

#include "contracts/execution.h"
#include "contracts/tables.h"
#include "core/item.h"
#include "node/config.h"

namespace crosscheck::node {
namespace {

constexpr std::string_view stored_chain_id = "stored";
/// Four models of rank 1.
constexpr uint32_t chunked_width = 4;

v1::Transaction signed_by_funded_key(v1::TransactionBody body, uint64_t expiry) {
  body.set_fee(Amount::tokens(1).units);
  body.set_expiry_height(expiry);
  return sign_transaction(std::move(body), StoredChain::funded_key(), stored_chain_id);
}

}  // namespace

ChunkedMatrix ChunkedMatrix::make(uint32_t rows, int32_t seed) {
  std::vector<int32_t> factors(size_t{rows} * chunked_width);
  std::iota(factors.begin(), factors.end(), seed);
  std::vector<SumNode> leaves;
  leaves.reserve(rows);
  for (size_t row = 0; row < rows; ++row) {
    leaves.push_back(scoring::factor_leaf(std::span(factors).subspan(row * chunked_width, chunked_width)).value());
  }
  const SumTree tree = SumTree::build(scoring::factor_tree(), leaves).value();
  ChunkedMatrix matrix{{tree.root(), rows, chunked_width}};
  for (uint32_t index = 0; index < matrix.root.chunks(); ++index) {
    matrix.chunks.push_back(scoring::make_chunk(tree, factors, index));
  }
  return matrix;
}

const SecretKey& StoredChain::funded_key() {
  static const SecretKey key = SecretKey::from_public_seed("funded");
  return key;
}

v1::Genesis StoredChain::genesis() {
  v1::Genesis genesis;
  genesis.set_chain_id(std::string(stored_chain_id));
  genesis.set_time_ms(1'700'000'000'000);
  *genesis.mutable_parameters() = preset("testnet").value();
  v1::GenesisAccount& account = *genesis.add_accounts();
  account.set_address(funded_key().address().str());
  account.set_balance(Amount::tokens(1'000'000).units);
  v1::GenesisProducer& producer = *genesis.add_producers();
  producer.set_key(account.address());
  producer.set_account(account.address());
  producer.set_bond(genesis.parameters().producer_bond());
  producer.set_beacon_commitment(contracts::first_beacon_commitment(funded_key(), stored_chain_id).str());
  return genesis;
}

v1::Transaction StoredChain::payment(uint64_t nonce, uint64_t expiry) {
  v1::TransactionBody body;
  body.set_nonce(nonce);
  v1::Send& send = *body.add_messages()->mutable_send();
  send.set_recipient(SecretKey::from_public_seed(std::to_string(nonce)).address().str());
  send.set_amount(1000 + nonce);
  return signed_by_funded_key(std::move(body), expiry);
}

v1::Transaction StoredChain::posting(std::span<const Bytes> documents, uint64_t expiry) {
  v1::TransactionBody body;
  for (const Bytes& document : documents) body.add_messages()->mutable_post_item()->set_item(item_id(document).str());
  return signed_by_funded_key(std::move(body), expiry);
}

void StoredChain::reopen(size_t with_cache_bytes) {
  close();
  auto opened = Store::open(folder(), genesis(), with_cache_bytes);
  if (!opened) throw std::runtime_error(opened.error().detail);
  store_ = std::move(*opened);
}

SharedCommit StoredChain::commit(const std::vector<v1::Transaction>& transactions, const contracts::Changes& extra) {
  const std::scoped_lock lock(mutex_);
  const auto committed = std::make_shared<CommittedBlock>();
  v1::Header& header = committed->block.header;
  header.set_chain_id(std::string(stored_chain_id));
  header.set_height(store_->height().value + 1);
  header.set_state_root(store_->state_root().str());
  committed->hash = header_hash(header);
  committed->certificate.set_height(header.height());
  committed->receipts_root = sha256(committed->hash.view());

  const auto& parent = store_->state();
  contracts::BlockExecution execution(parent, funded_key().address(), contracts::beacon_share(parent, funded_key()));
  for (const v1::Transaction& wire : transactions) {
    const auto transaction = std::make_shared<const Transaction>(Transaction::decode(wire).value());
    committed->block.transactions.push_back(transaction);
    committed->receipts.push_back(execution.apply(*transaction).value());
    pending_.erase(transaction->id());
  }
  contracts::BlockOutcome outcome = execution.finish();
  committed->events = outcome.events;
  contracts::StateDraft draft(parent);
  for (const auto& changes : {outcome.changes, extra}) {
    for (const auto& [key, value] : changes) value ? draft.put(key, *value) : draft.erase(key);
  }
  store_->commit(*committed, draft.take_changes());
  for (const CommitListener& listener : listeners_) listener(committed);
  return committed;
}

void StoredChain::await_pending(size_t count) {
  std::unique_lock lock(mutex_);
  if (!submitted_.wait_for(lock, std::chrono::seconds(60), [&] { return pending_.size() >= count; })) {
    throw std::runtime_error("the transactions were never submitted");
  }
}

SharedCommit StoredChain::commit_pending(size_t count) {
  await_pending(count);
  std::vector<v1::Transaction> transactions;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, wire] : pending_) transactions.push_back(wire);
  }
  return commit(transactions);
}

SharedCommit StoredChain::list_matrices(const ChunkedMatrix* u, const ChunkedMatrix* v) {
  namespace tables = contracts::tables;
  contracts::StateDraft draft(store_->state());
  v1::Cycle cycle = tables::cycles.get(draft, 1);
  cycle.clear_examined();
  if (u != nullptr && v != nullptr) {
    cycle.add_examined(0);
    cycle.set_rows(u->root.rows);
    cycle.set_columns(v->root.rows);
    v1::Bid bid;
    bid.mutable_solution()->set_rank(1);
    bid.mutable_solution()->set_u_root(scoring::factor_tree().encode(u->root.node));
    bid.mutable_solution()->set_v_root(scoring::factor_tree().encode(v->root.node));
    tables::bids.put(draft, 1, 0, bid);
  }
  tables::cycles.put(draft, 1, cycle);
  return commit({}, draft.take_changes());
}

void StoredChain::submit(std::vector<v1::Transaction> transactions, Done done) {
  const std::scoped_lock lock(mutex_);
  std::vector<SubmitResult> results;
  results.reserve(transactions.size());
  for (const v1::Transaction& wire : transactions) results.push_back({transaction_id(wire.body()), admit(wire)});
  done(std::move(results));
  submitted_.notify_all();
}

Verdict StoredChain::admit(const v1::Transaction& wire) {
  const auto transaction = Transaction::decode(wire);
  CROSSCHECK_TRY(transaction);
  if (!transaction->has_valid_signature(stored_chain_id)) return reject(Code::bad_signature, "a bad signature");
  CROSSCHECK_TRY(contracts::Admission(*store_->snapshot()).check_fee(*transaction));
  if (store_->receipt(transaction->id())) return reject(Code::replayed, "a block holds it");
  pending_.emplace(transaction->id(), wire);
  return {};
}

}  // namespace crosscheck::node
