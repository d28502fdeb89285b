#include "contracts/accounts.h"

namespace crosscheck::contracts {
namespace {

struct DepositField {
  const v1::Deposit& (v1::Account::*get)() const;
  v1::Deposit* (v1::Account::*edit)();
  void (v1::Account::*clear)();
};

const DepositField& field_of(v1::Role role) {
  using Account = v1::Account;
  static constexpr std::array<DepositField, roles.size()> fields{{
      {&Account::stake, &Account::mutable_stake, &Account::clear_stake},
      {&Account::solver, &Account::mutable_solver, &Account::clear_solver},
      {&Account::validator, &Account::mutable_validator, &Account::clear_validator},
      {&Account::attester, &Account::mutable_attester, &Account::clear_attester},
      {&Account::producer, &Account::mutable_producer, &Account::clear_producer},
  }};
  return fields.at(role - v1::ROLE_STAKER);
}

}  // namespace

const v1::Deposit& deposit_of(const v1::Account& account, v1::Role role) { return (account.*field_of(role).get)(); }

void set_deposit(v1::Account& account, v1::Role role, const v1::Deposit& deposit) {
  if (deposit.ByteSizeLong() == 0) {
    (account.*field_of(role).clear)();
  } else {
    *(account.*field_of(role).edit)() = deposit;
  }
}

Holdings Holdings::of(const v1::Account& account) {
  Holdings holdings{.balance = {account.balance()}, .bonds = {account.claim_bonds()}};
  for (const v1::Role role : roles) {
    const v1::Deposit& deposit = deposit_of(account, role);
    (role == v1::ROLE_STAKER ? holdings.stake : holdings.bonds) += Amount{deposit.amount()} + Amount{deposit.leaving()};
  }
  return holdings;
}

}  // namespace crosscheck::contracts
