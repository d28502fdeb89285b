#include "node/replica/mempool.h"

#include <algorithm>

namespace crosscheck::node {

using contracts::Admission;
using contracts::Lane;

Verdict Mempool::add(const SharedTransaction& transaction, const Admission& admission) {
  if (contains(transaction->id())) return {};
  const Rank rank = rank_of(*transaction);
  const bool ordinary = rank.lane == Lane::ordinary;
  const auto slot = ordinary ? std::nullopt : contracts::slot_of(*transaction);
  const auto rival = holder_of(slot, admission);
  Amount pending = pending_fees(transaction->sender());
  if (rival) {
    const Transaction& holder = *(*rival)->second.transaction;
    if (transaction->fee() <= holder.fee()) {
      return reject(Code::already_done, "the transaction {} does the same, and is waiting for a block already",
                    holder.id().hex());
    }
    if (holder.sender() == transaction->sender()) pending -= holder.fee();
  }
  CROSSCHECK_TRY(admission.admit(*transaction, pending));
  if (!has_room(rank, transaction->size_bytes())) {
    return reject(Code::busy, "the mempool is full: send it again later, or with a higher fee");
  }
  if (rival) drop(*rival);
  insert(rank, {transaction, slot, blocks_seen_});
  while (size() > limits_.transactions || size_bytes_ > limits_.bytes) drop(std::prev(entries_.end()));
  return {};
}

void Mempool::committed(const Block& block, const Admission& admission) {
  ++blocks_seen_;
  for (const SharedTransaction& transaction : block.transactions) {
    if (const auto found = by_id_.find(transaction->id()); found != by_id_.end()) {
      erase(found->second);
    } else if (contracts::lane_of(transaction->body()) != Lane::ordinary) {
      holder_of(contracts::slot_of(*transaction), admission);
    }
  }
  while (!by_expiry_.empty() && by_expiry_.begin()->first <= block.height()) {
    drop(entries_.find(by_expiry_.begin()->second));
  }
  recheck_in_turn(admission);
}

void Mempool::recheck(const TransactionId& id, const Admission& admission) {
  if (const auto found = by_id_.find(id); found != by_id_.end()) survives_recheck(found->second, admission);
}

SharedTransaction Mempool::find(const TransactionId& id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second->second.transaction;
}

Mempool::Rank Mempool::rank_of(const Transaction& transaction) const {
  const __uint128_t fee_rate = __uint128_t{transaction.fee().units} * max_transaction_bytes / transaction.size_bytes();
  const auto capped = static_cast<uint64_t>(std::min<__uint128_t>(fee_rate, UINT64_MAX));
  return {contracts::lane_of(transaction.body()), UINT64_MAX - capped, arrivals_ + 1};
}

Amount Mempool::pending_fees(const Address& sender) const {
  const auto found = pending_fees_.find(sender);
  return found == pending_fees_.end() ? Amount{} : found->second;
}

std::optional<Mempool::Entries::iterator> Mempool::holder_of(const std::optional<Hash>& slot,
                                                             const Admission& admission) {
  const auto found = slot ? by_slot_.find(*slot) : by_slot_.end();
  if (found == by_slot_.end()) return std::nullopt;
  const auto holder = found->second;
  return survives_recheck(holder, admission) ? std::optional(holder) : std::nullopt;
}

bool Mempool::survives_recheck(Entries::iterator entry, const Admission& admission) {
  if (entry->second.checked == blocks_seen_) return true;
  entry->second.checked = blocks_seen_;
  const Transaction& transaction = *entry->second.transaction;
  if (entry->first.lane == Lane::ordinary ? admission.check_fee(transaction) : admission.dry_run(transaction)) {
    return true;
  }
  drop(entry);
  return false;
}

void Mempool::recheck_in_turn(const Admission& admission) {
  for (size_t done = 0; done < rechecks_per_block; ++done) {
    auto next = entries_.upper_bound(rechecked_);
    if (next != entries_.end() && next->first.lane == Lane::ordinary) next = entries_.lower_bound({Lane::claim});
    if (next == entries_.end()) {
      rechecked_ = {};
      return;
    }
    rechecked_ = next->first;
    survives_recheck(next, admission);
  }
}

bool Mempool::has_room(const Rank& rank, size_t size_bytes) const {
  size_t count = size() + 1;
  size_t bytes = size_bytes_ + size_bytes;
  for (auto last = entries_.rbegin(); count > limits_.transactions || bytes > limits_.bytes; ++last) {
    if (last == entries_.rend() || last->first < rank) return false;
    --count;
    bytes -= last->second.transaction->size_bytes();
  }
  return true;
}

void Mempool::insert(const Rank& rank, Entry entry) {
  ++arrivals_;
  const auto placed = entries_.emplace(rank, std::move(entry)).first;
  const Transaction& transaction = *placed->second.transaction;
  by_id_.emplace(transaction.id(), placed);
  if (const auto& slot = placed->second.slot) by_slot_.emplace(*slot, placed);
  by_expiry_.emplace(transaction.expiry(), rank);
  if (transaction.fee() != Amount{}) pending_fees_[transaction.sender()] += transaction.fee();
  size_bytes_ += transaction.size_bytes();
}

void Mempool::drop(Entries::iterator entry) {
  dropped_.push_back(entry->second.transaction->id());
  erase(entry);
}

void Mempool::erase(Entries::iterator entry) {
  const Transaction& transaction = *entry->second.transaction;
  by_id_.erase(transaction.id());
  if (const auto& slot = entry->second.slot) by_slot_.erase(*slot);
  by_expiry_.erase({transaction.expiry(), entry->first});
  if (transaction.fee() != Amount{}) {
    const auto pending = pending_fees_.find(transaction.sender());
    pending->second -= transaction.fee();
    if (pending->second == Amount{}) pending_fees_.erase(pending);
  }
  size_bytes_ -= transaction.size_bytes();
  entries_.erase(entry);
}

}  // namespace crosscheck::node
