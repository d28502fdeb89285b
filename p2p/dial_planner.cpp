#include "p2p/dial_planner.h"

#include <spdlog/spdlog.h>

namespace crosscheck::p2p {
namespace {

constexpr Time first_redial_wait{100};
constexpr Time longest_redial_wait{5000};
/// After so many failures in a row, which take about ten minutes, a node that is not persistent is seldom dialled.
constexpr unsigned patient_failures = 100;
constexpr Time seldom_redial_wait{60'000};

}  // namespace

void DialPlanner::add_persistent(const PeerAddress& address) {
  persistent_.insert_or_assign(address.id, address);
  retries_.erase(address.id);
}

std::vector<DialPlanner::Call> DialPlanner::plan(const Links& links, const RoutingTable& table,
                                                 const IsBarred& is_barred, Time now) {
  std::set<NodeId> linked;
  std::vector<IpAddress> taken;
  size_t filled = 0;
  for (const auto& [id, link] : links) {
    if (link.is_visit()) continue;
    linked.insert(link.node);
    if (link.is_settled(now)) {
      retries_.erase(link.node);
      std::erase_if(lost_, [&](const Contact& lost) { return lost.id == link.node; });
    }
    if (!link.dialled || link.kind != Link::Kind::ordinary) continue;
    taken.push_back(link.ip);
    if (link.is_greeted) ++filled;
  }
  std::erase_if(retries_, [&](const auto& retry) { return now > retry.second.due + std::chrono::hours(1); });

  const auto is_due = [&](const NodeId& node, const IpAddress& ip) {
    return !linked.contains(node) && now >= retry_of(node).due && !is_barred(node, ip);
  };
  const auto is_callable = [&](const Contact& one) { return !is_persistent(one.id) && is_due(one.id, one.ip); };
  std::vector<Call> calls;
  for (const auto& [node, address] : persistent_) {
    if (is_due(node, IpAddress::parse(address.host).value_or(IpAddress{}))) {
      calls.push_back({address, Link::Kind::trusted});
    }
  }
  if (filled < slots_) {
    fill_slots(table, is_callable, std::move(taken), calls, now);
    return calls;
  }
  for (const Contact& lost : lost_) {
    if (is_callable(lost)) calls.push_back({lost.address(), Link::Kind::returning});
  }
  return calls;
}

void DialPlanner::fill_slots(const RoutingTable& table, const std::function<bool(const Contact&)>& is_callable,
                             std::vector<IpAddress> taken, std::vector<Call>& calls, Time now) {
  if (taken.size() >= slots_ || !pace_.remains(now)) return;
  // Those that failed least come first, and chance orders the rest.
  std::map<std::pair<unsigned, uint64_t>, const Contact*> order;
  for (const RoutingTable::Entry& entry : table.entries()) {
    if (!is_callable(entry.contact)) continue;
    order.emplace(std::pair(retry_of(entry.contact.id).failures, random_()), &entry.contact);
  }
  for (const Contact* contact : std::views::values(order)) {
    const auto neighbours =
        std::ranges::count_if(taken, [&](const IpAddress& ip) { return share_subnet(ip, contact->ip); });
    if (std::cmp_greater_equal(neighbours, slots_for_subnet)) continue;
    if (taken.size() >= slots_ || !pace_.take(now)) return;
    taken.push_back(contact->ip);
    calls.push_back({contact->address(), Link::Kind::ordinary});
  }
}

void DialPlanner::ended(const Link& link, bool is_lost, const std::string& reason, Time now) {
  const bool persistent = is_persistent(link.node);
  Retry& retry = retries_[link.node];
  if (!link.is_settled(now)) ++retry.failures;
  const Time wait = retry.failures > patient_failures && !persistent
                        ? seldom_redial_wait
                        : std::min(first_redial_wait * (1 << std::min(retry.failures, 8U)), longest_redial_wait);
  // Nodes that lost each other at one moment should not call at one moment.
  retry.due = now + wait - Time{random_() % (wait.count() / 2)};

  if (persistent && is_lost && !link.is_greeted && reason != retry.last_failure) {
    spdlog::warn("cannot reach peer {} at {}:{}, and will keep trying: {}", short_name(link.node), link.dialled->host,
                 link.dialled->port, reason);
  }
  retry.last_failure = link.is_greeted ? "" : reason;

  if (persistent || !is_lost || !link.is_settled(now)) return;
  std::erase_if(lost_, [&](const Contact& lost) { return lost.id == link.node; });
  lost_.push_back({link.node, link.ip, link.dialled->port});
  if (lost_.size() > slots_) lost_.pop_front();
}

std::optional<PeerId> DialPlanner::surplus(const Links& links, Time now) {
  std::vector<PeerId> returned;
  for (const auto& [id, link] : links) {
    if (link.kind == Link::Kind::returning && link.is_settled(now)) returned.push_back(id);
  }
  return returned.size() > returning_places ? std::optional(returned.front()) : std::nullopt;
}

DialPlanner::Retry DialPlanner::retry_of(const NodeId& node) const {
  const auto found = retries_.find(node);
  return found == retries_.end() ? Retry{} : Retry{found->second.failures, found->second.due};
}

}  // namespace crosscheck::p2p
