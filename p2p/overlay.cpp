#include "p2p/overlay.h"

#include <spdlog/spdlog.h>

namespace crosscheck::p2p {
namespace {

/// The caller ends an idle visit. The other side gives it twice as long to.
constexpr Time visit_idle_time{10'000};
constexpr size_t max_unsent_messages = 64;
constexpr size_t remembered_departures = 4096;

}  // namespace

Overlay::Overlay(const NodeId& self, OverlaySettings settings, Wires& wires, TransportListener& listener, uint64_t seed,
                 Time now)
    : self_(self),
      settings_(std::move(settings)),
      wires_(&wires),
      listener_(&listener),
      now_(now),
      planner_(settings_.max_outbound, seed),
      discovery_(self, settings_, *this, ~seed, now) {
  for (const PeerAddress& address : settings_.persistent) {
    if (address.id != self_) planner_.add_persistent(address);
  }
}

bool Overlay::admits(const IpAddress& ip, Time now) {
  return reputation_.find_ban(Reputation::subject_of(ip), now) == nullptr && doorman_.admits(ip, now);
}

void Overlay::greeted(PeerId id, const NodeId& node, const IpAddress& ip, const Greeting& greeting, Time now) {
  now_ = now;
  Link link{.node = node, .kind = is_trusted(node) ? Link::Kind::trusted : Link::Kind::ordinary};
  if (const auto dialled = links_.find(id); dialled != links_.end()) {
    link = dialled->second;
  } else if (greeting.is_visit) {
    link.kind = Link::Kind::visit;
  }
  link.ip = ip;
  link.listen_port = greeting.listen_port;
  link.is_greeted = true;
  link.opened = link.last_used = now;

  if (node == self_) return hang_up(id, "it is this node");
  if (is_barred(node, ip)) return hang_up(id, "it is banned");
  if (const Verdict verdict = make_room(link); !verdict) {
    hang_up(id, verdict.error().detail);
    return discovery_.greeted(link, now);
  }
  for (auto& [channel, message] : std::exchange(link.unsent, {})) wires_->write(id, channel, std::move(message));
  links_.insert_or_assign(id, link);
  if (link.is_peer()) {
    spdlog::info("connected to peer {} at {}", short_name(node), ip.text());
    listener_->peer_up(id);
  }
  discovery_.greeted(link, now);
}

Verdict Overlay::make_room(const Link& link) {
  if (link.is_visit()) {
    if (const auto idlest = link.dialled ? std::nullopt : visit_in_the_way(links_, link)) {
      hang_up(*idlest, "another visit needs its place");
    }
    return {};
  }
  const auto rival = std::ranges::find_if(
      links_, [&](const auto& other) { return other.second.is_peer() && other.second.node == link.node; });
  if (rival != links_.end()) {
    // When two nodes dial each other, both keep the call that the lower id made. A second call in the same direction
    // means that the caller has lost the first.
    const bool is_dialled = link.dialled.has_value();
    if (rival->second.dialled.has_value() != is_dialled && is_dialled != (self_ < link.node)) {
      return reject(Code::already_done, "there is another connection to it");
    }
    hang_up(rival->first, "there is another connection to it");
  }
  if (link.dialled || link.kind == Link::Kind::trusted) return {};
  return check_inbound_room(links_, link.ip, settings_.max_inbound);
}

void Overlay::received(PeerId id, Channel channel, SharedBytes message, Time now) {
  now_ = now;
  const auto found = links_.find(id);
  if (found == links_.end()) return;
  Link& link = found->second;
  link.last_used = now;
  if (channel == Channel::credibility) return listener_->told(id, link.node, message);
  if (channel != Channel::discovery) {
    if (link.is_visit()) return blame(id, "it used a peer's channel on a visit", now);
    return listener_->received(id, channel, std::move(message));
  }
  if (!link.discovery_rate.take(now)) return;
  // Copied, since discovery may dial, and that may end this link.
  const Departed sender{link.node, link.ip};
  const auto answer = discovery_.receive(sender.node, sender.ip, *message, now);
  if (!answer) return blame(id, answer.error().detail, now);
  if (*answer) wires_->write(id, channel, *answer);
}

void Overlay::closed(PeerId link, const std::string& reason, Time now) {
  now_ = now;
  const auto found = links_.find(link);
  if (found == links_.end()) return;
  if (!found->second.is_greeted) discovery_.unreachable(*found->second.dialled, reason, now);
  end(link, true, reason);
}

void Overlay::tick(Time now) {
  now_ = now;
  for (auto next = links_.begin(); next != links_.end();) {
    const auto& [id, link] = *next++;
    if (link.is_visit() && now > link.last_used + (link.dialled ? 1 : 2) * visit_idle_time) {
      hang_up(id, "the visit is over");
    }
  }
  if (const auto surplus = DialPlanner::surplus(links_, now)) hang_up(*surplus, "another peer has returned");
  discovery_.tick(now);
  // A node that broke the protocol within the last minute is no choice for a slot.
  const auto is_shunned = [this](const NodeId& node, const IpAddress& ip) {
    return is_barred(node, ip) ||
           (!is_trusted(node) && reputation_.points(Reputation::subject_of(node), now_) >= Reputation::breach_points);
  };
  for (const auto& call : planner_.plan(links_, discovery_.table(), is_shunned, now)) dial(call.address, call.kind);
}

void Overlay::blame(PeerId link, const std::string& reason, Time now) {
  now_ = now;
  hang_up(link, reason);
  const auto departed = departed_.extract(link);
  if (!departed || is_trusted(departed.mapped().node)) return;
  const auto& [node, ip] = departed.mapped();
  if (!reputation_.blame(node, ip, reason, now)) return;
  spdlog::warn("banned peer {} at {} for an hour: {}", short_name(node), ip.text(), reason);
  drop_the_barred();
}

bool Overlay::find_nearest(const Position& key, Discovery::Found found, Time now) {
  now_ = now;
  return discovery_.find_nearest(key, std::move(found), now);
}

void Overlay::tell(const Contact& contact, SharedBytes message, Time now) {
  now_ = now;
  deliver(contact.address(), Channel::credibility, std::move(message));
}

void Overlay::tell(const NodeId& node, SharedBytes message, Time now) {
  if (find_greeted(node) != nullptr) return tell(Contact{node}, std::move(message), now);
  const Position position = position_of(node);
  if (const auto* known = discovery_.table().find(position); known != nullptr && !known->is_failing) {
    return tell(known->contact, std::move(message), now);
  }
  const auto send = [this, node, message = std::move(message)](const std::vector<Located>& nearest) {
    if (!nearest.empty() && nearest.front().contact.id == node) tell(nearest.front().contact, message, now_);
  };
  find_nearest(position, send, now);
}

void Overlay::deliver(const PeerAddress& address, Channel channel, SharedBytes message) {
  if (auto* greeted = find_greeted(address.id)) {
    greeted->second.last_used = now_;
    return wires_->write(greeted->first, channel, std::move(message));
  }
  auto visit = std::ranges::find_if(
      links_, [&](const auto& entry) { return entry.second.is_visit() && entry.second.dialled == address; });
  if (visit == links_.end()) visit = dial(address, Link::Kind::visit);
  if (visit != links_.end() && visit->second.unsent.size() < max_unsent_messages) {
    visit->second.unsent.emplace_back(channel, std::move(message));
  }
}

void Overlay::probe(const PeerAddress& address) {
  const auto is_dialled = [&](const Link& link) {
    return link.dialled && (link.is_greeted ? link.node == address.id : link.dialled == address);
  };
  if (std::ranges::none_of(std::views::values(links_), is_dialled)) dial(address, Link::Kind::visit);
}

Links::iterator Overlay::dial(const PeerAddress& address, Link::Kind kind) {
  const Link link{.node = address.id,
                  .kind = kind,
                  .dialled = address,
                  .ip = IpAddress::parse(address.host).value_or(IpAddress{}),
                  .opened = now_,
                  .last_used = now_};
  if (is_barred(link.node, link.ip)) return links_.end();
  if (const auto idlest = link.is_visit() ? visit_in_the_way(links_, link) : std::nullopt) {
    hang_up(*idlest, "another visit needs its place");
  }
  return links_.emplace(wires_->dial(address, link.is_visit()), link).first;
}

Links::value_type* Overlay::find_greeted(const NodeId& node) {
  // A peer's link lasts, where a visit may be about to end.
  Links::value_type* best = nullptr;
  for (auto& entry : links_) {
    if (entry.second.node != node || !entry.second.is_greeted) continue;
    if (best == nullptr || best->second.is_visit()) best = &entry;
  }
  return best;
}

void Overlay::hang_up(PeerId link, const std::string& reason) {
  wires_->hang_up(link, reason);
  end(link, false, reason);
}

void Overlay::end(PeerId id, bool is_lost, const std::string& reason) {
  const auto ended = links_.extract(id);
  if (!ended) return;
  const Link& link = ended.mapped();
  if (link.dialled && !link.is_visit()) planner_.ended(link, is_lost, reason, now_);
  if (!link.is_greeted) return;
  departed_.emplace(id, Departed{link.node, link.ip});
  departures_.push_back(id);
  if (departures_.size() > remembered_departures) {
    departed_.erase(departures_.front());
    departures_.pop_front();
  }
  if (link.is_visit()) return;
  spdlog::info("lost peer {}: {}", short_name(link.node), reason);
  listener_->peer_down(id);
}

void Overlay::drop_the_barred() {
  for (auto next = links_.begin(); next != links_.end();) {
    const auto& [id, link] = *next++;
    if (is_barred(link.node, link.ip)) hang_up(id, "it is banned");
  }
  std::vector<NodeId> barred;
  for (const auto& entry : discovery_.table().entries()) {
    if (is_barred(entry.contact.id, entry.contact.ip)) barred.push_back(entry.contact.id);
  }
  for (const NodeId& node : barred) discovery_.forget(node);
}

bool Overlay::is_trusted(const NodeId& node) const {
  return planner_.is_persistent(node) || settings_.private_ids.contains(node);
}

bool Overlay::is_barred(const NodeId& node, const IpAddress& ip) const {
  return reputation_.bars(node, ip, is_trusted(node), now_);
}

}  // namespace crosscheck::p2p
