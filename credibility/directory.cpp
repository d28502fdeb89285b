#include "credibility/directory.h"

#include <algorithm>

namespace crosscheck::credibility {
namespace {

/// With one position each, some hosts would be nearest to several times their share of all hashes.
constexpr uint32_t positions_per_host = 16;

using Positions = std::span<const std::pair<uint64_t, uint32_t>>;

/// All of `positions` agree above `bit`. Those that match the target there are nearer than any that do not.
void gather_nearest(Positions positions, uint64_t target, uint64_t bit, size_t count, std::vector<uint32_t>& found) {
  if (positions.empty() || found.size() == count) return;
  if (positions.size() == 1 || bit == 0) {
    for (const auto& [position, host] : positions) {
      if (found.size() < count && std::ranges::count(found, host) == 0) found.push_back(host);
    }
    return;
  }
  const auto ones = std::ranges::partition_point(positions, [&](const auto& at) { return (at.first & bit) == 0; });
  std::array halves{Positions(positions.begin(), ones), Positions(ones, positions.end())};
  if ((target & bit) != 0) std::swap(halves[0], halves[1]);
  for (const Positions half : halves) gather_nearest(half, target, bit >> 1U, count, found);
}

Hash position_of(const Address& account, const Hash& salt, uint32_t number = 0) {
  static const Hasher tag = Hasher::tagged("crosscheck/score-host");
  return Hasher(tag).add(account).add(salt).add_integer(number).finish();
}

}  // namespace

Directory::Directory(std::vector<HostCard> hosts, const Hash& beacon, size_t list_copies)
    : hosts_(std::move(hosts)), moving_(ring_for(beacon)), fixed_(ring_for(Hash{})), list_copies_(list_copies) {
  for (uint32_t index = 0; index < hosts_.size(); ++index) by_account_[hosts_[index].account] = index;
}

const HostCard* Directory::find(ByteView account) const {
  const auto address = Address::parse(account);
  const auto found = address ? by_account_.find(*address) : by_account_.end();
  return found == by_account_.end() ? nullptr : &hosts_[found->second];
}

HostCards Directory::hosts_of(const Place& place) const {
  const auto& [bits, depth] = place.prefix;
  const Hash target = Hasher().add(place.tree).add_integer(bits).add_integer(depth).finish();
  return nearest(moving_, target, depth == 0 ? root_copies : 1);
}

HostCards Directory::holders_of(const Address& annotator) const {
  return nearest(fixed_, position_of(annotator, Hash{}), list_copies_ + (find(annotator.view()) == nullptr ? 0 : 1));
}

HostCards Directory::stewards_of(const Address& annotator) const {
  if (const HostCard* itself = find(annotator.view())) return {itself};
  return nearest(fixed_, position_of(annotator, Hash{}), std::min(list_copies_, stand_ins));
}

Directory::Ring Directory::ring_for(const Hash& salt) const {
  Ring ring;
  ring.reserve(hosts_.size() * positions_per_host);
  for (uint32_t host = 0; host < hosts_.size(); ++host) {
    for (uint32_t number = 0; number < positions_per_host; ++number) {
      ring.emplace_back(load<uint64_t>(position_of(hosts_[host].account, salt, number).view()), host);
    }
  }
  std::ranges::sort(ring);
  return ring;
}

HostCards Directory::nearest(const Ring& ring, const Hash& target, size_t count) const {
  std::vector<uint32_t> found;
  found.reserve(count);
  gather_nearest(ring, load<uint64_t>(target.view()), uint64_t{1} << 63U, count, found);
  HostCards cards;
  cards.reserve(found.size());
  for (const uint32_t index : found) cards.push_back(&hosts_[index]);
  return cards;
}

}  // namespace crosscheck::credibility
