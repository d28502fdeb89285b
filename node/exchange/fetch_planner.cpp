#include "node/exchange/fetch_planner.h"

namespace crosscheck::node {

void FetchPlanner::offered(p2p::PeerId peer, ByteView key) {
  Peer& holder = peers_[peer];
  if (holder.offers.size() < max_offers_per_peer && !holder.tried.contains(Bytes(key))) holder.offers.emplace(key);
}

void FetchPlanner::answered(p2p::PeerId peer, const Bytes& key) {
  if (peers_[peer].unanswered.erase(key) > 0) awaited_.erase(key);
}

void FetchPlanner::forget(const Bytes& key) {
  awaited_.erase(key);
  for (auto& [id, peer] : peers_) {
    peer.offers.erase(key);
    peer.tried.erase(key);
  }
}

void FetchPlanner::peer_down(p2p::PeerId peer) {
  for (const auto& [key, asked_at] : peers_[peer].unanswered) awaited_.erase(key);
  peers_.erase(peer);
}

std::vector<FetchPlanner::Request> FetchPlanner::plan(p2p::Time now) {
  std::vector<Request> requests;
  for (auto& [id, peer] : peers_) {
    std::vector<Bytes> keys;
    for (auto offer = peer.offers.begin(); offer != peer.offers.end() && peer.unanswered.size() < window_;) {
      if (const auto asked = awaited_.find(*offer); asked != awaited_.end() && now < asked->second + patience) {
        ++offer;
        continue;
      }
      awaited_[*offer] = peer.unanswered[*offer] = peer.tried[*offer] = now;
      keys.push_back(*offer);
      offer = peer.offers.erase(offer);
    }
    if (!keys.empty()) requests.push_back({id, std::move(keys)});
  }
  return requests;
}

void FetchPlanner::expire(p2p::Time now) {
  const auto is_stale = [&](const auto& request) { return now >= request.second + give_up; };
  std::erase_if(awaited_, is_stale);
  for (auto& [id, peer] : peers_) {
    std::erase_if(peer.unanswered, is_stale);
    std::erase_if(peer.tried, is_stale);
  }
}

}  // namespace crosscheck::node
