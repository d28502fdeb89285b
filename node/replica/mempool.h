#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "contracts/admission.h"
#include "core/block.h"

namespace crosscheck::node {

struct MempoolLimits {
  size_t transactions = 100'000;
  size_t bytes = size_t{128} << 20U;
};

/// The transactions that wait for a block, in the order that a block takes them: by lane, then fee per byte, then age.
///
/// A sender's waiting fees never exceed the balance that it had when the last of them came in, and a slot holds one
/// transaction. When it is full, the last in order makes way for a better one. The work for each block grows with that
/// block and with what leaves, never with what stays.
class Mempool {
 public:
  /// How many transactions outside the ordinary lane are run again after each block, in turn.
  static constexpr size_t rechecks_per_block = 128;

  explicit Mempool(MempoolLimits limits) : limits_(limits) {}

  /// Takes a transaction that passed check_transaction() and is no replay. Adding one twice changes nothing.
  Verdict add(const SharedTransaction& transaction, const contracts::Admission& admission);
  /// Drops what the block holds, what has expired and what has gone stale. `admission` is for the state after it.
  void committed(const Block& block, const contracts::Admission& admission);
  /// Drops the transaction if no block could take it now.
  void recheck(const TransactionId& id, const contracts::Admission& admission);

  /// Those that have left since the last call, other than in a block.
  std::vector<TransactionId> take_dropped() { return std::exchange(dropped_, {}); }

  /// Null if it is not here.
  SharedTransaction find(const TransactionId& id) const;
  bool contains(const TransactionId& id) const { return by_id_.contains(id); }
  size_t size() const { return by_id_.size(); }

  auto in_order() const {
    return entries_ | std::views::transform(
                          [](const auto& ranked) -> const SharedTransaction& { return ranked.second.transaction; });
  }

 private:
  /// Less comes sooner.
  struct Rank {
    contracts::Lane lane{};
    uint64_t fee_shortfall = 0;
    uint64_t arrival = 0;

    friend auto operator<=>(const Rank&, const Rank&) = default;
  };
  struct Entry {
    SharedTransaction transaction;
    std::optional<Hash> slot;
    /// The value of blocks_seen_ when it last passed.
    uint64_t checked = 0;
  };
  using Entries = std::map<Rank, Entry>;

  Rank rank_of(const Transaction& transaction) const;
  Amount pending_fees(const Address& sender) const;
  /// The transaction that holds the slot, if it is still good.
  std::optional<Entries::iterator> holder_of(const std::optional<Hash>& slot, const contracts::Admission& admission);
  bool survives_recheck(Entries::iterator entry, const contracts::Admission& admission);
  void recheck_in_turn(const contracts::Admission& admission);
  bool has_room(const Rank& rank, size_t size_bytes) const;
  void insert(const Rank& rank, Entry entry);
  void drop(Entries::iterator entry);
  void erase(Entries::iterator entry);

  MempoolLimits limits_;
  Entries entries_;
  boost::unordered_flat_map<TransactionId, Entries::iterator> by_id_;
  std::map<Hash, Entries::iterator> by_slot_;
  std::set<std::pair<Height, Rank>> by_expiry_;
  boost::unordered_flat_map<Address, Amount> pending_fees_;
  std::vector<TransactionId> dropped_;
  size_t size_bytes_ = 0;
  uint64_t arrivals_ = 0;
  uint64_t blocks_seen_ = 0;
  /// Where the last turn of rechecks stopped.
  Rank rechecked_;
};

}  // namespace crosscheck::node
