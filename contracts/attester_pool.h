#pragma once

#include "contracts/call.h"

/// The attesters that committees are drawn from. The pool lists each one's bond, so a draw reads one record.
namespace crosscheck::contracts {

/// The pool is stored as these, end to end, in order of address.
struct PoolMember {
  Address account;
  Amount bond;
};
using AttesterPool = std::vector<PoolMember>;

AttesterPool read_pool(const StateReader& state);
/// As it was when the cycle's matrix was fixed.
AttesterPool read_fixed_pool(const StateReader& state, uint64_t cycle);
/// Nothing if `account` is not a member.
std::optional<Amount> bond_in_pool(const AttesterPool& pool, const Address& account);

/// Adds the attester or updates its bond. In a full pool it replaces the smallest bond, which it must exceed.
Verdict join_pool(StateDraft& state, const v1::Parameters& parameters, const Address& attester, Amount bond);

/// Records a member's smaller bond. One that no longer covers a seat leaves.
void lower_pool_bond(StateDraft& state, const v1::Parameters& parameters, const Address& attester, Amount bond);

}  // namespace crosscheck::contracts
