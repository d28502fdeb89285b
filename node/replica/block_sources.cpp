#include "node/replica/block_sources.h"

#include <algorithm>

namespace crosscheck::node {
namespace {

constexpr uint64_t max_owed_blocks = 64;
/// A peer loses a block to a prompt one after this, and four times the other's delay.
constexpr p2p::Time least_patience{250};

}  // namespace

BlockSources::Peer& BlockSources::known(p2p::PeerId peer) {
  const auto [place, is_new] = peers_.try_emplace(peer);
  if (is_new) place->second.turn = ++turns_;
  return place->second;
}

void BlockSources::peer_at(p2p::PeerId peer, Height deciding) {
  Height& height = known(peer).deciding;
  height = std::max(height, deciding);
}

void BlockSources::peer_starts_at(p2p::PeerId peer, Height first) {
  Height& height = known(peer).first;
  height = std::max(height, first);
}

void BlockSources::answered(p2p::PeerId id, p2p::Time delay) {
  const auto found = peers_.find(id);
  if (found == peers_.end()) return;
  Peer& peer = found->second;
  peer.turn = ++turns_;
  peer.timed_out = false;
  peer.delay = delay < timeout / 2 ? std::optional(delay) : std::nullopt;
  // Requests queue behind each other, so a growing delay means that the link is full.
  peer.window = delay < timeout / 4 ? std::min(peer.window + 1, max_owed_blocks) : (peer.window + 1) / 2;
}

void BlockSources::timed_out(p2p::PeerId id, p2p::Time now) {
  Peer& peer = peers_.at(id);
  peer = {.first = peer.first, .deciding = peer.deciding, .turn = ++turns_, .timed_out = true};
  next_trial_ = now + timeout;
}

std::optional<p2p::PeerId> BlockSources::best_for_next(Height height) const {
  std::optional<p2p::PeerId> best;
  std::pair least{p2p::Time::max(), UINT64_MAX};
  for (const auto& [id, peer] : peers_) {
    const std::pair rank{peer.delay.value_or(p2p::Time::max()), peer.turn};
    if (!peer.holds(height) || rank >= least) continue;
    best = id;
    least = rank;
  }
  return best;
}

std::optional<p2p::PeerId> BlockSources::best_for_later(Height height, const Debts& debts, p2p::Time now) const {
  const bool may_try = now >= next_trial_;
  std::optional<p2p::PeerId> best;
  std::pair least{p2p::Time::max(), UINT64_MAX};
  for (const auto& [id, peer] : peers_) {
    const auto debt = debts.find(id);
    const uint64_t owed = debt == debts.end() ? 0 : debt->second;
    if (!peer.holds(height) || owed >= (peer.delay ? peer.window : uint64_t{may_try})) continue;
    const p2p::Time wait = peer.delay ? (*peer.delay + p2p::Time{1}) * static_cast<int64_t>(owed + 1) : p2p::Time{0};
    if (std::pair(wait, peer.turn) >= least) continue;
    best = id;
    least = {wait, peer.turn};
  }
  return best;
}

p2p::Time BlockSources::patience(p2p::PeerId debtor, Height height) const {
  p2p::Time least = timeout;
  for (const auto& [id, peer] : peers_) {
    if (id != debtor && peer.delay && peer.holds(height)) least = std::min(least, least_patience + 4 * *peer.delay);
  }
  return least;
}

bool BlockSources::any_past(Height height) const {
  return std::ranges::any_of(peers_, [&](const auto& entry) { return entry.second.deciding > height; });
}

bool BlockSources::any_trusted_past(Height height) const {
  return std::ranges::any_of(
      peers_, [&](const auto& entry) { return !entry.second.timed_out && entry.second.deciding > height; });
}

std::optional<Height> BlockSources::likely_latest(Height height) const {
  std::vector<Height> claims;
  for (const auto& [id, peer] : peers_) {
    if (peer.deciding > height) claims.push_back({peer.deciding.value - 1});
  }
  if (claims.empty()) return std::nullopt;
  std::ranges::sort(claims);
  return claims[(claims.size() - 1) / 2];
}

}  // namespace crosscheck::node
