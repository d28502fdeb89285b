#include "p2p/doorman.h"

namespace crosscheck::p2p {
namespace {

constexpr size_t inbound_slots_for_subnet = 8;
constexpr size_t inbound_slots_for_host = 3;
constexpr size_t max_visits_each_way = 64;
constexpr size_t visits_from_subnet = 8;

}  // namespace

bool Doorman::admits(const IpAddress& ip, Time now) {
  // Only an admitted caller leaves a record, so the shared limit bounds their number.
  if (now >= next_sweep_) {
    next_sweep_ = now + std::chrono::seconds(1);
    const auto is_rested = [now](const auto& entry) { return entry.second.is_rested(now); };
    std::erase_if(hosts_, is_rested);
    std::erase_if(subnets_, is_rested);
  }
  const auto is_spent = [now](const auto& rates, const IpAddress& key) {
    const auto found = rates.find(key);
    return found != rates.end() && !found->second.remains(now);
  };
  if (is_spent(hosts_, ip.host()) || is_spent(subnets_, ip.subnet()) || !all_.take(now)) return false;
  if (ip.scope() != Scope::loopback) hosts_[ip.host()].spend(1, now);
  if (ip.scope() == Scope::global) subnets_[ip.subnet()].spend(1, now);
  return true;
}

Verdict check_inbound_room(const Links& links, const IpAddress& ip, size_t max_inbound) {
  size_t callers = 0;
  size_t from_subnet = 0;
  size_t from_host = 0;
  for (const auto& [id, link] : links) {
    if (link.dialled || link.kind != Link::Kind::ordinary) continue;
    ++callers;
    if (!share_subnet(link.ip, ip)) continue;
    ++from_subnet;
    if (link.ip.host() == ip.host()) ++from_host;
  }
  if (callers >= max_inbound) return reject(Code::busy, "this node has no room for more peers");
  if (from_subnet >= inbound_slots_for_subnet || from_host >= inbound_slots_for_host) {
    return reject(Code::busy, "this node has enough peers from that network");
  }
  return {};
}

std::optional<PeerId> visit_in_the_way(const Links& links, const Link& visit) {
  using Idleness = std::pair<Time, PeerId>;
  std::vector<Idleness> same_way;
  std::vector<Idleness> same_subnet;
  for (const auto& [id, link] : links) {
    if (!link.is_visit() || link.dialled.has_value() != visit.dialled.has_value()) continue;
    same_way.emplace_back(link.last_used, id);
    if (!visit.dialled && share_subnet(link.ip, visit.ip)) same_subnet.push_back(same_way.back());
  }
  if (same_subnet.size() >= visits_from_subnet) return std::ranges::min(same_subnet).second;
  if (same_way.size() >= max_visits_each_way) return std::ranges::min(same_way).second;
  return std::nullopt;
}

}  // namespace crosscheck::p2p
