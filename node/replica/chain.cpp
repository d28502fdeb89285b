#include "node/replica/chain.h"

#include "contracts/producers/governance.h"
#include "contracts/views.h"
#include "core/merkle.h"
#include "node/replica/evidence.h"

namespace crosscheck::node {
namespace {

consensus::ProducerSet stored_producers(const ChainStore& store, const contracts::Table<v1::Producers>& table) {
  auto producers = consensus::ProducerSet::from(table.get(store.state()));
  invariant(producers.has_value(), "the state holds a sound producer set");
  return std::move(*producers);
}

consensus::Tip stored_tip(const ChainStore& store, int64_t genesis_time_ms) {
  const v1::Chain chain = contracts::chain_of(store.state());
  consensus::Tip tip{.chain_id = chain.chain_id(),
                     .block_interval_ms = chain.parameters().block_interval_ms(),
                     .height = store.height(),
                     .time_ms = genesis_time_ms,
                     .state_root = store.state_root(),
                     .receipts_root = merkle::root({}),
                     .producers = stored_producers(store, contracts::tables::producers),
                     .last_producers = stored_producers(store, contracts::tables::last_producers),
                     .next_producers = stored_producers(store, contracts::tables::next_producers)};
  if (tip.height == Height{0}) return tip;
  const v1::Header latest = store.latest_header();
  tip.hash = header_hash(latest);
  tip.time_ms = latest.time_ms();
  tip.receipts_root = store.receipts_root();
  return tip;
}

Hash root_of_receipts(std::span<const v1::Receipt> receipts) {
  std::vector<Hash> leaves;
  leaves.reserve(receipts.size());
  for (const v1::Receipt& receipt : receipts) leaves.push_back(contracts::receipt_leaf_hash(receipt));
  return merkle::root(leaves);
}

}  // namespace

Chain::Chain(ChainStore& store, int64_t genesis_time_ms)
    : store_(&store),
      parameters_(contracts::chain_of(store.state()).parameters()),
      tip_(stored_tip(store, genesis_time_ms)),
      certificate_(store.certificate(tip_.height).value_or(v1::Certificate{})),
      admission_(store.state()),
      halt_(contracts::upgrade_halt(store.state())) {
  const size_t lifetime = contracts::longest_lifetime(state());
  const uint64_t latest = tip_.height.value;
  const uint64_t first = latest - std::min<uint64_t>(latest, lifetime) + 1;
  for (uint64_t height = first; height <= latest; ++height) {
    window_.add_block(store.transaction_ids({height}), lifetime);
  }
}

Verdict Chain::check_contents(const Block& block) const {
  size_t size_bytes = 0;
  boost::unordered_flat_set<TransactionId> ids;
  ids.reserve(block.transactions.size());
  for (const SharedTransaction& transaction : block.transactions) {
    size_bytes += transaction->size_bytes();
    if (has_included(transaction->id()) || !ids.insert(transaction->id()).second) {
      return reject(Code::replayed, "it replays the transaction {}", transaction->id().hex());
    }
  }
  if (size_bytes > parameters_.max_block_bytes()) return reject(Code::oversized, "it holds {} bytes", size_bytes);
  if (evidence_root(block.transactions).view() != block.header.evidence_root()) {
    return reject(Code::bad_proof, "its evidence does not match its header");
  }
  return {};
}

Result<Candidate> Chain::execute(Block block) const {
  const v1::Header& header = block.header;
  const auto builder = consensus::verify_header(tip_, header, block.parent_commit);
  CROSSCHECK_TRY(builder);
  CROSSCHECK_TRY(check_contents(block));
  const auto secret = Hash::parse(header.beacon_secret());
  const auto next_commitment = Hash::parse(header.next_beacon_commitment());
  if (!secret || !next_commitment) return reject(Code::malformed, "its beacon share is malformed");
  const contracts::BeaconShare share{*secret, *next_commitment};
  const Address& key = tip_.producers.key(*builder);
  const auto beacon = contracts::next_beacon(state(), key, share);
  CROSSCHECK_TRY(beacon);
  if (beacon->view() != header.beacon()) return reject(Code::bad_proof, "its beacon does not follow from its secret");

  Candidate candidate{.hash = header_hash(header), .builder = *builder};
  candidate.receipts.reserve(block.transactions.size());
  contracts::BlockExecution execution(state(), key, share);
  for (const SharedTransaction& transaction : block.transactions) {
    auto receipt = execution.apply(*transaction);
    CROSSCHECK_TRY(receipt);
    candidate.receipts.push_back(std::move(*receipt));
  }
  candidate.outcome = execution.finish(block.parent_commit);
  candidate.block = std::move(block);
  return candidate;
}

SharedCommit Chain::commit(Candidate candidate, v1::Certificate certificate) {
  invariant(!halt_, "no block is committed past the upgrade height");
  const Hash receipts_root = root_of_receipts(candidate.receipts);
  auto committed = std::make_shared<const CommittedBlock>(
      CommittedBlock{std::move(candidate.block), candidate.hash, std::move(certificate), std::move(candidate.receipts),
                     receipts_root, std::move(candidate.outcome.events)});
  tip_.state_root = store_->commit(*committed, candidate.outcome.changes);
  tip_.receipts_root = receipts_root;
  tip_.height = committed->block.height();
  tip_.hash = committed->hash;
  tip_.time_ms = committed->block.header.time_ms();
  tip_.last_producers = std::exchange(tip_.producers, tip_.next_producers);
  tip_.next_producers = stored_producers(*store_, contracts::tables::next_producers);
  parameters_ = contracts::chain_of(state()).parameters();
  tip_.block_interval_ms = parameters_.block_interval_ms();
  halt_ = contracts::upgrade_halt(state());
  certificate_ = committed->certificate;
  admission_ = contracts::Admission(state());

  std::vector<TransactionId> ids;
  ids.reserve(committed->block.transactions.size());
  for (const SharedTransaction& transaction : committed->block.transactions) ids.push_back(transaction->id());
  window_.add_block(std::move(ids), contracts::longest_lifetime(state()));
  return committed;
}

}  // namespace crosscheck::node
