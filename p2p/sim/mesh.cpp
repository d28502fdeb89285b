#include "p2p/sim/mesh.h"

#include <algorithm>
#include <utility>

namespace crosscheck::p2p::sim {

void Mesh::link(size_t one, size_t other) {
  const PeerId id{next_link_++};
  links_.emplace(id, Link{{one, other}});
  listener_->peer_up(one, id);
  listener_->peer_up(other, id);
}

void Mesh::cut(PeerId link) {
  const auto found = links_.find(link);
  if (found == links_.end() || std::exchange(found->second.is_cut, true)) return;
  timeline_->after(Time{5}, [this, link] {
    const auto ends = links_.extract(link).mapped().ends;
    for (const size_t node : ends) listener_->peer_down(node, link);
  });
}

void Mesh::isolate(size_t node) {
  for (const auto& [id, link] : links_) {
    if (std::ranges::count(link.ends, node) > 0) cut(id);
  }
}

void Mesh::send(size_t from, PeerId link, Channel channel, SharedBytes message) {
  const auto to = far_end(from, link);
  if (!to || timeline_->chance(weather.loss_percent)) return;
  if (!weather.sides.empty() && weather.sides.at(from) != weather.sides.at(*to)) return;

  Time arrival = timeline_->now() + Time{1} + timeline_->up_to(weather.max_delay - Time{1});
  if (!weather.reorders) {
    Time& last = links_.at(link).last_arrival.at(from < *to ? 0 : 1).at(static_cast<size_t>(channel));
    arrival = last = std::max(last, arrival);
  }
  timeline_->after(arrival - timeline_->now(), [this, to = *to, link, message = std::move(message)] {
    if (links_.contains(link)) listener_->received(to, link, *message);
  });
}

std::optional<PeerId> Mesh::link_between(size_t one, size_t other) const {
  for (const auto& [id, link] : links_) {
    if (!link.is_cut && std::ranges::is_permutation(link.ends, std::array{one, other})) return id;
  }
  return std::nullopt;
}

std::optional<size_t> Mesh::far_end(size_t node, PeerId link) const {
  const auto found = links_.find(link);
  if (found == links_.end() || found->second.is_cut) return std::nullopt;
  const auto [one, other] = found->second.ends;
  return node == one ? other : one;
}

}  // namespace crosscheck::p2p::sim
