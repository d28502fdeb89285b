#pragma once

#include <map>
#include <ranges>
#include <vector>

#include "p2p/address.h"
#include "p2p/network.h"

namespace crosscheck::p2p {

/// A point in Kademlia's space. Each overlay says how a node comes by its own.
using Position = Hash;

/// Exclusive or. Distances compare as their bytes do.
Position distance(const Position& one, const Position& other);

struct Located {
  Position position;
  Contact contact;

  friend bool operator==(const Located&, const Located&) = default;
};

/// Kademlia's buckets: one for each length of the prefix that a position shares with this node's.
///
/// A node that answers is never pushed out, so a flood of new ids displaces nobody. One that fails stays until another
/// needs its place, so an outage does not empty the table. One subnet gets only a few places.
class RoutingTable {
 public:
  static constexpr size_t bucket_size = 16;
  static constexpr size_t subnet_places_in_bucket = 2;
  static constexpr size_t subnet_places_in_table = 16;

  struct Entry : Located {
    Time seen;
    /// The last attempt to reach it failed.
    bool is_failing = false;
  };
  using Filter = std::function<bool(const Entry&)>;

  explicit RoutingTable(const Position& own) : own_(own) {}

  /// For a node that was reached at that address. False if it has no place.
  bool confirm(const Located& node, Time now);
  bool has_place_for(const Located& node) const { return place_for(node).has_value(); }
  void mark_failing(const Position& position);
  void remove(const Position& position) { entries_.erase(position); }

  /// Null if it is not here.
  const Entry* find(const Position& position) const;
  /// A bucket's worth at most, nearest first.
  std::vector<Located> nearest(const Position& target, const Filter& filter) const;
  auto entries() const { return std::views::values(entries_); }
  size_t size() const { return entries_.size(); }

 private:
  /// The position whose entry must go, which may be the node's own, held or not.
  std::optional<Position> place_for(const Located& node) const;

  Position own_;
  std::map<Position, Entry> entries_;
};

}  // namespace crosscheck::p2p
