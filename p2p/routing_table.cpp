#include "p2p/routing_table.h"

#include <algorithm>

namespace crosscheck::p2p {
namespace {

size_t shared_prefix_bits(const Position& one, const Position& other) {
  size_t bits = 0;
  for (const unsigned char byte : distance(one, other).bytes) {
    bits += std::countl_zero(byte);
    if (byte != 0) break;
  }
  return bits;
}

}  // namespace

Position distance(const Position& one, const Position& other) {
  Position apart;
  std::ranges::transform(one.bytes, other.bytes, apart.bytes.begin(), std::bit_xor<unsigned char>());
  return apart;
}

std::optional<Position> RoutingTable::place_for(const Located& node) const {
  if (node.position == own_) return std::nullopt;
  const size_t bucket = shared_prefix_bits(own_, node.position);
  // Each limit counts some entries. Where one is reached, a failing entry among those must go.
  struct Limit {
    size_t free_places;
    bool bucket_only;
    bool subnet_only;
  };
  std::array limits{Limit{bucket_size, true, false}, Limit{subnet_places_in_bucket, true, true},
                    Limit{subnet_places_in_table, false, true}};
  const auto counts = [&](const Limit& limit, const Entry& entry) {
    return entry.position != node.position &&
           (!limit.bucket_only || shared_prefix_bits(own_, entry.position) == bucket) &&
           (!limit.subnet_only || share_subnet(entry.contact.ip, node.contact.ip));
  };
  for (Limit& limit : limits) {
    limit.free_places -= std::ranges::count_if(entries(), [&](const Entry& entry) { return counts(limit, entry); });
  }
  if (std::ranges::count(limits, 0U, &Limit::free_places) == 0) return node.position;
  const Entry* stalest = nullptr;
  for (const Entry& entry : entries()) {
    const auto is_met = [&](const Limit& limit) { return limit.free_places > 0 || counts(limit, entry); };
    if (entry.is_failing && (stalest == nullptr || entry.seen < stalest->seen) && std::ranges::all_of(limits, is_met)) {
      stalest = &entry;
    }
  }
  return stalest == nullptr ? std::nullopt : std::optional(stalest->position);
}

bool RoutingTable::confirm(const Located& node, Time now) {
  const auto place = place_for(node);
  if (!place) return false;
  entries_.erase(*place);
  entries_.insert_or_assign(node.position, Entry{node, now});
  return true;
}

void RoutingTable::mark_failing(const Position& position) {
  if (const auto found = entries_.find(position); found != entries_.end()) found->second.is_failing = true;
}

const RoutingTable::Entry* RoutingTable::find(const Position& position) const {
  const auto found = entries_.find(position);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<Located> RoutingTable::nearest(const Position& target, const Filter& filter) const {
  std::map<Position, const Entry*> by_distance;
  for (const Entry& entry : entries()) {
    if (filter(entry)) by_distance.emplace(distance(entry.position, target), &entry);
    if (by_distance.size() > bucket_size) by_distance.erase(std::prev(by_distance.end()));
  }
  std::vector<Located> nodes;
  for (const Entry* entry : std::views::values(by_distance)) nodes.push_back(*entry);
  return nodes;
}

}  // namespace crosscheck::p2p
