#include "contracts/attester_pool.h"

#include <algorithm>

#include "contracts/scoring/matrix.h"

namespace crosscheck::contracts {
namespace {

template <class Pool>
auto place_in_pool(Pool& pool, const Address& account) {
  return std::ranges::lower_bound(pool, account, {}, &PoolMember::account);
}

void write_pool(StateDraft& state, const AttesterPool& pool) {
  tables::attester_pool.put(state, Bytes(view_of(std::span(pool))));
}

}  // namespace

AttesterPool read_pool(const StateReader& state) {
  return scoring::unpack<PoolMember>(tables::attester_pool.get(state));
}

AttesterPool read_fixed_pool(const StateReader& state, uint64_t cycle) {
  return scoring::unpack<PoolMember>(tables::fixed_pools.get(state, cycle));
}

std::optional<Amount> bond_in_pool(const AttesterPool& pool, const Address& account) {
  const auto member = place_in_pool(pool, account);
  return member != pool.end() && member->account == account ? std::optional(member->bond) : std::nullopt;
}

Verdict join_pool(StateDraft& state, const v1::Parameters& parameters, const Address& attester, Amount bond) {
  if (bond < Amount{parameters.seat_bond()}) {
    return reject(Code::bond_too_low, "an attester needs a bond of at least {}, which is one seat's",
                  Amount{parameters.seat_bond()}.text());
  }
  AttesterPool pool = read_pool(state);
  if (const auto listed = bond_in_pool(pool, attester)) {
    if (*listed == bond) return reject(Code::already_done, "the attester bond is {} already", bond.text());
    pool.erase(place_in_pool(pool, attester));
  } else if (pool.size() >= parameters.max_attesters()) {
    const auto smallest = std::ranges::min_element(pool, {}, &PoolMember::bond);
    if (bond <= smallest->bond) {
      return reject(Code::bond_too_low, "the attester pool is full: bond more than {} to take a place",
                    smallest->bond.text());
    }
    pool.erase(smallest);
  }
  pool.insert(place_in_pool(pool, attester), {attester, bond});
  write_pool(state, pool);
  return {};
}

void lower_pool_bond(StateDraft& state, const v1::Parameters& parameters, const Address& attester, Amount bond) {
  AttesterPool pool = read_pool(state);
  if (!bond_in_pool(pool, attester)) return;
  const auto member = place_in_pool(pool, attester);
  member->bond = bond;
  if (bond < Amount{parameters.seat_bond()}) pool.erase(member);
  write_pool(state, pool);
}

}  // namespace crosscheck::contracts
