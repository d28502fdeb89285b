#include "node/replica/transaction_gossip.h"

#include "node/replica/wire.h"

namespace crosscheck::node {
namespace {

constexpr p2p::GossipLimits gossip_limits;
constexpr p2p::Time announcement_interval{15};
constexpr size_t max_announced_ids = 4096;
constexpr p2p::Time repeat_after{3000};
/// One announcement's worth is repeated in this time at most.
constexpr p2p::Time repeat_interval{1000};
/// Against a peer's allowance.
constexpr size_t named_id_cost_bytes = 64;
constexpr size_t unwanted_body_cost_bytes = size_t{16} * 1024;
/// An answer stops at the first transaction that passes this.
constexpr size_t gossip_answer_bytes = size_t{1} << 20U;
static_assert(gossip_limits.open_requests * (gossip_answer_bytes + max_transaction_bytes) <
              2 * p2p::max_message_bytes(p2p::Channel::transactions));

}  // namespace

TransactionGossip::TransactionGossip(const Clock& clock, p2p::Network& network, const Mempool& mempool, Intake& intake)
    : clock_(&clock),
      network_(&network),
      mempool_(&mempool),
      intake_(&intake),
      gossip_(gossip_limits, [&intake](const TransactionId& id) { return intake.holds(id); }) {}

void TransactionGossip::peer_up(p2p::PeerId peer, Height height) {
  peers_.try_emplace(peer);
  std::vector<TransactionId> ids;
  for (const SharedTransaction& transaction : mempool_->in_order() | std::views::take(gossip_limits.queued_ids)) {
    ids.push_back(transaction->id());
  }
  send_announcements(peer, height, ids);
}

void TransactionGossip::peer_down(p2p::PeerId peer) {
  peers_.erase(peer);
  gossip_.peer_down(peer);
}

Verdict TransactionGossip::take(p2p::PeerId peer, const v1::Announcement& announcement) {
  const auto ids = unpack<TransactionId>(announcement.ids(), max_announced_ids);
  CROSSCHECK_TRY(ids);
  if (!has_allowance(peer)) return {};
  spend(peer, ids->size() * named_id_cost_bytes);
  gossip_.announced(peer, {announcement.height()}, *ids);
  return {};
}

Verdict TransactionGossip::take(p2p::PeerId peer, const v1::GossipRequest& request) {
  const auto ids = unpack<TransactionId>(request.ids(), gossip_limits.ids_per_request);
  CROSSCHECK_TRY(ids);
  if (!has_allowance(peer)) return {};
  v1::PeerMessage message;
  v1::GossipAnswer& answer = *message.mutable_gossip_answer();
  answer.set_number(request.number());
  uint32_t covered = 0;
  for (size_t size_bytes = 0; covered < ids->size() && size_bytes < gossip_answer_bytes; ++covered) {
    if (const SharedTransaction transaction = mempool_->find((*ids)[covered])) {
      size_bytes += transaction->size_bytes();
      *answer.add_transactions() = transaction->wire();
    }
  }
  answer.set_covered(covered);
  p2p::SharedBytes bytes = share(message);
  spend(peer, bytes->size() + covered * named_id_cost_bytes);
  network_->send(peer, p2p::Channel::transactions, std::move(bytes));
  return {};
}

Verdict TransactionGossip::take(p2p::PeerId peer, v1::GossipAnswer& answer) {
  if (std::cmp_greater(answer.transactions_size(), gossip_limits.ids_per_request)) {
    return reject(Code::oversized, "it sent more transactions than any request names");
  }
  if (!gossip_.answered(peer, answer.number(), answer.covered())) return {};
  std::vector<Intake::Arrival> arrivals;
  arrivals.reserve(answer.transactions_size());
  for (v1::Transaction& wire : *answer.mutable_transactions()) arrivals.emplace_back(std::move(wire));
  const auto settle = [this, peer, number = answer.number()](Intake::Refusals refusals) {
    if (refusals.invalid > 0) {
      peer_down(peer);
      network_->disconnect(peer, "it passed on a transaction that is malformed or wrongly signed");
    }
    spend(peer, refusals.unwanted * unwanted_body_cost_bytes);
    gossip_.settle(number);
  };
  intake_->from_peer(peer, std::move(arrivals), Origin::gossip, settle);
  return {};
}

p2p::Time TransactionGossip::advance(p2p::Time now, Height height) {
  for (const p2p::Gossip::Request& request : gossip_.poll(now, height)) {
    v1::PeerMessage message;
    message.mutable_gossip_request()->set_number(request.number);
    message.mutable_gossip_request()->set_ids(Bytes(view_of(std::span(request.ids))));
    network_->send(request.peer, p2p::Channel::transactions, share(message));
  }
  if (!fresh_.empty() && now >= next_announcement_) announce_fresh(now, height);
  if (now >= next_repeat_) announce_again(now, height);
  return fresh_.empty() ? next_repeat_ : next_announcement_;
}

bool TransactionGossip::has_allowance(p2p::PeerId peer) const {
  const auto found = peers_.find(peer);
  return found != peers_.end() && found->second.remains(clock_->steady());
}

void TransactionGossip::spend(p2p::PeerId peer, size_t cost_bytes) {
  if (const auto found = peers_.find(peer); found != peers_.end()) found->second.spend(cost_bytes, clock_->steady());
}

void TransactionGossip::announce_fresh(p2p::Time now, Height height) {
  std::erase_if(fresh_, [this](const Fresh& fresh) { return !mempool_->contains(fresh.id); });
  for (const p2p::PeerId peer : std::views::keys(peers_)) {
    std::vector<TransactionId> ids;
    for (const Fresh& fresh : fresh_) {
      if (fresh.source != peer) ids.push_back(fresh.id);
    }
    send_announcements(peer, height, ids);
  }
  for (const Fresh& fresh : fresh_) announced_.push_back({fresh.id, now + repeat_after});
  fresh_.clear();
  next_announcement_ = now + announcement_interval;
}

void TransactionGossip::announce_again(p2p::Time now, Height height) {
  std::vector<TransactionId> ids;
  while (!announced_.empty() && announced_.front().due_again <= now && ids.size() < max_announced_ids) {
    const TransactionId id = announced_.front().id;
    announced_.pop_front();
    if (!mempool_->contains(id)) continue;
    ids.push_back(id);
    announced_.push_back({id, now + repeat_after});
  }
  for (const p2p::PeerId peer : std::views::keys(peers_)) send_announcements(peer, height, ids);
  next_repeat_ = now + repeat_interval;
}

void TransactionGossip::send_announcements(p2p::PeerId peer, Height height, std::span<const TransactionId> ids) {
  while (!ids.empty()) {
    const auto batch = ids.first(std::min(ids.size(), max_announced_ids));
    ids = ids.subspan(batch.size());
    v1::PeerMessage message;
    message.mutable_announcement()->set_height(height.value);
    message.mutable_announcement()->set_ids(Bytes(view_of(batch)));
    network_->send(peer, p2p::Channel::transactions, share(message));
  }
}

}  // namespace crosscheck::node
