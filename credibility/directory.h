#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <vector>

#include "credibility/place.h"
#include "p2p/address.h"

namespace crosscheck::credibility {

using Contact = p2p::NodeId;

struct HostCard {
  Address account;
  Contact contact;
};

using HostCards = std::vector<const HostCard*>;

/// A root lives on this many hosts at once, since there is no parent to go to past it.
inline constexpr size_t root_copies = 3;
inline constexpr size_t default_list_copies = 8;
/// So many holders of a list act for an annotator that is not a host itself.
inline constexpr size_t stand_ins = 2;

/// The hosts of one epoch, and who does what: always those nearest to some hash, by Kademlia's XOR distance.
class Directory {
 public:
  /// The accounts differ. Nobody knows `beacon` before the epoch, so nobody can choose a key to own a given node.
  Directory(std::vector<HostCard> hosts, const Hash& beacon, size_t list_copies = default_list_copies);

  size_t size() const { return hosts_.size(); }
  /// Null if it is no host.
  const HostCard* find(ByteView account) const;

  HostCards hosts_of(const Place& place) const;
  /// They do not depend on the beacon, or every list would move each epoch. The annotator is one if it is a host.
  HostCards holders_of(const Address& annotator) const;
  /// Those that work out the annotator's standing and deliver its scores.
  HostCards stewards_of(const Address& annotator) const;

 private:
  /// Positions and indexes of hosts, ascending.
  using Ring = std::vector<std::pair<uint64_t, uint32_t>>;

  Ring ring_for(const Hash& salt) const;
  HostCards nearest(const Ring& ring, const Hash& target, size_t count) const;

  std::vector<HostCard> hosts_;
  boost::unordered_flat_map<Address, uint32_t> by_account_;
  Ring moving_;
  Ring fixed_;
  size_t list_copies_;
};

inline bool includes(const HostCards& hosts, ByteView account) {
  return std::ranges::any_of(hosts, [&](const HostCard* host) { return host->account.view() == account; });
}

struct Epoch {
  uint64_t number = 0;
  Directory hosts;
  /// An annotator's locked stake at the epoch's start, in millionths of the most that counts.
  std::function<uint32_t(const Address&)> stake_of;
};

}  // namespace crosscheck::credibility
