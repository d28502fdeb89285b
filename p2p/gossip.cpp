#include "p2p/gossip.h"

#include <algorithm>

namespace crosscheck::p2p {

void Gossip::announced(PeerId peer, Height height, std::span<const TransactionId> ids) {
  auto& queue = peers_[peer].queue;
  for (const TransactionId& id : ids) {
    if (queue.size() >= limits_.queued_ids) return;
    queue.push_back({id, height});
  }
}

void Gossip::peer_down(PeerId peer) {
  peers_.erase(peer);
  for (auto& [number, open] : open_) {
    if (open.peer == peer) open.deadline = Time::min();
  }
}

std::vector<Gossip::Request> Gossip::poll(Time now, Height height) {
  for (auto next = open_.begin(); next != open_.end();) {
    const auto& [number, open] = *next++;
    if (!open.covered && open.deadline <= now) settle(number);
  }
  std::vector<Request> requests;
  if (unsettled_answers_ >= limits_.unsettled_answers) return requests;
  for (auto& [id, peer] : peers_) {
    while (peer.open_requests < limits_.open_requests) {
      std::vector<TransactionId> ids = take_batch(id, peer, height);
      if (ids.empty()) break;
      ++peer.open_requests;
      open_.emplace(next_number_, Open{id, ids, now + limits_.timeout});
      requests.push_back({id, next_number_++, std::move(ids)});
    }
  }
  return requests;
}

bool Gossip::answered(PeerId peer, uint64_t number, size_t covered) {
  const auto found = open_.find(number);
  if (found == open_.end() || found->second.peer != peer || found->second.covered) return false;
  // An answer that covered nothing would be asked for again without end.
  found->second.covered = std::max<size_t>(covered, 1);
  ++unsettled_answers_;
  return true;
}

void Gossip::settle(uint64_t number) {
  const auto taken = open_.extract(number);
  if (!taken) return;
  const Open& open = taken.mapped();
  if (open.covered) --unsettled_answers_;
  if (const auto peer = peers_.find(open.peer); peer != peers_.end()) --peer->second.open_requests;
  for (size_t place = open.ids.size(); place-- > 0;) {
    const TransactionId& id = open.ids[place];
    const auto entry = fallbacks_.find(id);
    if (!is_held_(id)) {
      bool passed_on = false;
      for (const PeerId other : entry->second) passed_on = (other != open.peer && requeue(other, id)) || passed_on;
      if (!passed_on && place >= open.covered.value_or(0)) requeue(open.peer, id);
    }
    fallbacks_.erase(entry);
  }
}

std::vector<TransactionId> Gossip::take_batch(PeerId id, Peer& peer, Height height) {
  std::vector<TransactionId> ids;
  while (!peer.queue.empty() && peer.queue.front().height <= height && ids.size() < limits_.ids_per_request) {
    const TransactionId offered = peer.queue.front().id;
    peer.queue.pop_front();
    if (is_held_(offered)) continue;
    const auto [entry, fresh] = fallbacks_.try_emplace(offered);
    if (fresh) {
      ids.push_back(offered);
    } else if (std::ranges::find(entry->second, id) == entry->second.end()) {
      entry->second.push_back(id);
    }
  }
  return ids;
}

bool Gossip::requeue(PeerId peer, const TransactionId& id) {
  const auto found = peers_.find(peer);
  if (found == peers_.end() || found->second.queue.size() >= limits_.queued_ids) return false;
  found->second.queue.push_front({id, Height{0}});
  return true;
}

}  // namespace crosscheck::p2p
