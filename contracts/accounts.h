#pragma once

#include "core/amount.h"
#include "crosscheck/v1/state.pb.h"

/// Reading an account's record.
namespace crosscheck::contracts {

inline constexpr std::array<v1::Role, 5> roles{v1::ROLE_STAKER, v1::ROLE_SOLVER, v1::ROLE_VALIDATOR, v1::ROLE_ATTESTER,
                                               v1::ROLE_PRODUCER};

/// `role` is one of `roles`.
const v1::Deposit& deposit_of(const v1::Account& account, v1::Role role);
/// A deposit with nothing in it is left out of the record.
void set_deposit(v1::Account& account, v1::Role role, const v1::Deposit& deposit);

inline Amount free_part(const v1::Deposit& deposit) { return Amount{deposit.amount()} - Amount{deposit.at_risk()}; }

/// All that an account owns, tokens being withdrawn included.
struct Holdings {
  Amount balance;
  Amount stake;
  Amount bonds;

  static Holdings of(const v1::Account& account);
  Amount total() const { return balance + stake + bonds; }
};

}  // namespace crosscheck::contracts
