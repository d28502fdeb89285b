#include "node/exchange/exchange.h"

#include <ranges>
#include <utility>

#include "contracts/views.h"
#include "node/replica/wire.h"
#include "p2p/frames.h"

namespace crosscheck::node {
namespace {

constexpr size_t document_window = 128;
constexpr size_t chunk_window = 8;
constexpr int max_documents_per_posting = 64;
/// A full posting or chunk, with room to spare.
constexpr size_t max_exchange_message_bytes = size_t{1} << 20U;
constexpr size_t max_postings_in_inbox = 256;
constexpr size_t max_waiting_bytes = size_t{8} << 20U;
/// A posting has a signature to check.
constexpr size_t posting_cost_bytes = size_t{16} * 1024;

static_assert(chunk_window * max_exchange_message_bytes <= 2 * p2p::max_message_bytes(p2p::Channel::exchange),
              "the answers to a full request fit a peer's queue");

}  // namespace

struct Exchange::Inbox {
  std::mutex mutex;
  size_t undecided = 0;
  std::vector<Posting> accepted;

  bool reserve() {
    const std::scoped_lock lock(mutex);
    if (undecided + accepted.size() >= max_postings_in_inbox) return false;
    ++undecided;
    return true;
  }

  void decide(Posting posting, bool is_accepted) {
    const std::scoped_lock lock(mutex);
    --undecided;
    if (is_accepted) accepted.push_back(std::move(posting));
  }

  std::vector<Posting> take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(accepted, {});
  }
};

Posting Posting::of(SharedTransaction transaction, const Documents& offered) {
  Documents posted;
  for (const v1::Message& message : transaction->body().messages()) {
    const auto item = ItemId::parse(message.post_item().item());
    if (const auto found = item ? offered.find(*item) : offered.end(); found != offered.end()) posted.insert(*found);
  }
  return {std::move(transaction), std::move(posted)};
}

Exchange::Exchange(Store& store, p2p::Network& network, Submitter& submitter)
    : store_(&store),
      network_(&network),
      submitter_(&submitter),
      inbox_(std::make_shared<Inbox>()),
      documents_(store),
      factors_(store.blobs(), contracts::wanted_matrices(*store.snapshot())),
      document_fetcher_(v1::CARGO_DOCUMENT, documents_, network, document_window),
      factor_fetcher_(v1::CARGO_FACTOR_CHUNK, factors_, network, chunk_window) {}

void Exchange::peer_up(p2p::PeerId peer, p2p::Time now) {
  const std::scoped_lock lock(mutex_);
  peers_.try_emplace(peer);
  factor_fetcher_.peer_up(peer, now);
  document_fetcher_.peer_up(peer, now);
}

void Exchange::peer_down(p2p::PeerId peer, p2p::Time /*now*/) {
  const std::scoped_lock lock(mutex_);
  forget(peer);
}

void Exchange::forget(p2p::PeerId peer) {
  peers_.erase(peer);
  factor_fetcher_.peer_down(peer);
  document_fetcher_.peer_down(peer);
}

void Exchange::receive(p2p::PeerId peer, ByteView message, p2p::Time now) {
  const std::scoped_lock lock(mutex_);
  const auto found = peers_.find(peer);
  if (found == peers_.end() || found->second.waiting_bytes >= max_waiting_bytes) return;
  found->second.waiting.emplace_back(message);
  found->second.waiting_bytes += message.size() + p2p::message_overhead_bytes;
  handle_waiting(peer, now);
}

void Exchange::handle_waiting(p2p::PeerId id, p2p::Time now) {
  Peer& peer = peers_.at(id);
  while (!peer.waiting.empty() && peer.allowance.remains(now)) {
    const Bytes message = std::move(peer.waiting.front());
    peer.waiting.pop_front();
    peer.waiting_bytes -= message.size() + p2p::message_overhead_bytes;
    const auto cost_bytes = handle(id, message, now);
    if (!cost_bytes) {
      forget(id);
      return network_->disconnect(id, cost_bytes.error().detail);
    }
    peer.allowance.spend(std::max(*cost_bytes, message.size()), now);
  }
}

void Exchange::tick(p2p::Time now) {
  const std::scoped_lock lock(mutex_);
  for (auto next = peers_.begin(); next != peers_.end();) handle_waiting((next++)->first, now);
  keep_accepted_postings();
  factor_fetcher_.tick(now);
  document_fetcher_.tick(now);
}

void Exchange::committed(const CommittedBlock& committed, p2p::Time /*now*/) {
  const std::scoped_lock lock(mutex_);
  follow_wanted_matrices();
  keep_accepted_postings();
  document_fetcher_.now_lacking(documents_.committed(committed));
}

bool Exchange::has_room() {
  const std::scoped_lock lock(mutex_);
  return documents_.pending_bytes() < DocumentShelf::max_pending_bytes;
}

void Exchange::publish(const Posting& posting) {
  const std::scoped_lock lock(mutex_);
  keep(posting.documents, posting.transaction->expiry());
  for (auto next = posting.documents.begin(); next != posting.documents.end();) {
    v1::ExchangeMessage message;
    message.set_cargo(v1::CARGO_DOCUMENT);
    v1::PostedDocuments& posted = *message.mutable_posted();
    *posted.mutable_transaction() = posting.transaction->wire();
    for (; next != posting.documents.end() && posted.documents_size() < max_documents_per_posting; ++next) {
      posted.add_documents(*next->second);
    }
    const auto bytes = std::make_shared<const Bytes>(message.SerializeAsString());
    for (const p2p::PeerId peer : std::views::keys(peers_)) network_->send(peer, p2p::Channel::exchange, bytes);
  }
}

Documents Exchange::supply(Documents documents) {
  const std::scoped_lock lock(mutex_);
  return keep_those_on_chain(std::move(documents));
}

Verdict Exchange::put_chunk(const v1::FactorChunk& chunk) {
  const std::scoped_lock lock(mutex_);
  // The client may have seen the block that lists its matrix before committed() is called.
  follow_wanted_matrices();
  const auto filled = factors_.put(chunk);
  CROSSCHECK_TRY(filled);
  factor_fetcher_.now_held(*filled);
  return {};
}

Result<v1::FactorChunk> Exchange::find_chunk(ByteView root, uint32_t rows, uint32_t index) {
  const std::scoped_lock lock(mutex_);
  return factors_.find(root, rows, index);
}

Result<size_t> Exchange::handle(p2p::PeerId peer, ByteView bytes, p2p::Time now) {
  if (bytes.size() > max_exchange_message_bytes) return reject(Code::oversized, "an exchange message is over 1 MiB");
  v1::ExchangeMessage message;
  if (!parse_from_peer(bytes, message)) return reject(Code::malformed, "an exchange message does not decode");
  if (message.has_posted()) {
    CROSSCHECK_TRY(receive_posting(message.posted()));
    return posting_cost_bytes + bytes.size() + message.posted().documents_size() * Fetcher::key_cost_bytes;
  }
  if (message.cargo() == v1::CARGO_DOCUMENT) return document_fetcher_.receive(peer, message, now);
  if (message.cargo() == v1::CARGO_FACTOR_CHUNK) return factor_fetcher_.receive(peer, message, now);
  return reject(Code::malformed, "an exchange message names no known cargo");
}

Verdict Exchange::receive_posting(const v1::PostedDocuments& posted) {
  if (posted.documents_size() > max_documents_per_posting) {
    return reject(Code::oversized, "a posting has over {} documents", max_documents_per_posting);
  }
  Documents offered;
  for (const Bytes& document : posted.documents()) {
    CROSSCHECK_TRY(DocumentShelf::check_size(document));
    offered.emplace(item_id(document), std::make_shared<const Bytes>(document));
  }
  auto transaction = Transaction::decode(posted.transaction());
  CROSSCHECK_TRY(transaction);
  Posting posting = Posting::of(std::make_shared<const Transaction>(std::move(*transaction)), offered);
  if (posting.documents.size() != offered.size()) {
    return reject(Code::malformed, "a document came with a transaction that does not post it");
  }

  posting.documents = keep_those_on_chain(std::move(posting.documents));
  // Half of the room is kept for this node's own clients. What is dropped here is fetched once it is on chain.
  const bool has_room = documents_.pending_bytes() < DocumentShelf::max_pending_bytes / 2;
  if (posting.documents.empty() || !has_room || !inbox_->reserve()) return {};
  submitter_->submit({posted.transaction()},
                     [inbox = inbox_, posting = std::move(posting)](const std::vector<SubmitResult>& results) mutable {
                       inbox->decide(std::move(posting), results.front().verdict.has_value());
                     });
  return {};
}

void Exchange::keep_accepted_postings() {
  for (const Posting& posting : inbox_->take()) keep(posting.documents, posting.transaction->expiry());
}

void Exchange::keep(const Documents& documents, Height expiry) {
  std::vector<Bytes> keys;
  for (const auto& [item, document] : documents) {
    documents_.keep(item, *document, expiry);
    keys.push_back(item.str());
  }
  document_fetcher_.now_held(keys);
}

Documents Exchange::keep_those_on_chain(Documents documents) {
  std::erase_if(documents, [this](const auto& document) { return store_->blobs().denies(document.first); });
  Documents lacking;
  for (auto next = documents.begin(); next != documents.end();) {
    const auto document = next++;
    if (!documents_.is_on_chain(document->first)) continue;
    auto entry = documents.extract(document);
    if (documents_.lacks(entry.key().view())) lacking.insert(std::move(entry));
  }
  keep(lacking, {});
  return documents;
}

void Exchange::follow_wanted_matrices() {
  const auto latest = store_->snapshot();
  if (std::exchange(matrices_height_, latest->height()) == latest->height()) return;
  const auto turnover = factors_.want(contracts::wanted_matrices(*latest));
  factor_fetcher_.no_longer_wanted(turnover.no_longer_lacking);
  factor_fetcher_.now_lacking(turnover.newly_lacking);
}

}  // namespace crosscheck::node
