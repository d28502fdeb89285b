#include "contracts/bonds.h"

#include "contracts/agenda.h"
#include "contracts/attester_pool.h"
#include "contracts/commitments.h"
#include "contracts/ledger.h"
#include "contracts/producers/roster.h"

namespace crosscheck::contracts {
namespace {

/// An account and one of its deposits, read to be changed.
struct DepositEdit {
  DepositEdit(const StateReader& state, const Address& owner, v1::Role role)
      : owner(owner), role(role), account(tables::accounts.get(state, owner)), deposit(deposit_of(account, role)) {}

  Amount amount() const { return {deposit.amount()}; }
  void pay_out(Amount amount) { account.set_balance((Amount{account.balance()} + amount).units); }
  void save(StateDraft& state) {
    set_deposit(account, role, deposit);
    tables::accounts.put(state, owner, account);
  }

  Address owner;
  v1::Role role;
  v1::Account account;
  v1::Deposit deposit;
};

std::string deposit_name(v1::Role role) { return role == v1::ROLE_STAKER ? "stake" : words(role) + " bond"; }

void schedule_release(StateDraft& state, const Address& account, v1::Role role, Height due) {
  v1::Task task;
  task.mutable_release()->set_account(account.str());
  task.mutable_release()->set_role(role);
  schedule(state, due, task);
}

}  // namespace

Verdict raise_deposit(StateDraft& state, const Address& account, v1::Role role, Amount target) {
  DepositEdit edit(state, account, role);
  if (edit.amount() >= target) return {};
  CROSSCHECK_TRY(debit(edit.account, target - edit.amount(), "the " + deposit_name(role)));
  edit.deposit.set_amount(target.units);
  edit.save(state);
  return {};
}

Verdict apply(const v1::Bond& bond, Call& call) {
  if (bond.role() == v1::ROLE_PRODUCER) return reject(Code::not_allowed, "a producer bonds with its signing key");
  const Amount target{bond.target()};
  const Amount held = DepositEdit(call.state, call.sender, bond.role()).amount();
  if (bond.role() == v1::ROLE_STAKER) {
    CROSSCHECK_TRY(check_stake_amount(target));
  }
  // An attester that was dropped from the pool comes back by bonding, even with nothing to add.
  if (bond.role() != v1::ROLE_ATTESTER && held >= target) {
    return reject(Code::already_done, "the {} is {} already", deposit_name(bond.role()), held.text());
  }
  CROSSCHECK_TRY(raise_deposit(call.state, call.sender, bond.role(), target));
  if (bond.role() != v1::ROLE_ATTESTER) return {};
  return join_pool(call.state, call.parameters, call.sender, std::max(held, target));
}

Verdict apply(const v1::Unbond& unbond, Call& call) {
  const v1::Role role = unbond.role();
  const Amount target{unbond.target()};
  DepositEdit edit(call.state, call.sender, role);
  if (edit.amount() <= target) {
    return reject(Code::already_done, "nothing to withdraw: the {} is {}", deposit_name(role), edit.amount().text());
  }
  if (target < Amount{edit.deposit.at_risk()}) {
    return reject(Code::not_allowed, "{} of the {} is at risk until its round ends",
                  Amount{edit.deposit.at_risk()}.text(), deposit_name(role));
  }
  const Amount freed = edit.amount() - target;
  edit.deposit.set_amount(target.units);
  // These carry weight merely by being there, so they must not be borrowed for a block.
  if (role == v1::ROLE_STAKER || role == v1::ROLE_ATTESTER || role == v1::ROLE_PRODUCER) {
    Height due = call.height + call.parameters.withdrawal_blocks();
    if (role == v1::ROLE_PRODUCER) {
      const auto past_evidence = lower_producer_bond(call, Address::of(edit.account.producer_key()), target);
      CROSSCHECK_TRY(past_evidence);
      due = *past_evidence;
    }
    // A deposit has one task however often it is lowered.
    if (edit.deposit.leaving() == 0) schedule_release(call.state, call.sender, role, due);
    edit.deposit.set_leaving((Amount{edit.deposit.leaving()} + freed).units);
    edit.deposit.set_release_height(due.value);
  } else {
    edit.pay_out(freed);
  }
  edit.save(call.state);
  if (role == v1::ROLE_ATTESTER) lower_pool_bond(call.state, call.parameters, call.sender, target);
  return {};
}

void run(const v1::Task::Release& release, Context& context) {
  DepositEdit edit(context.state, Address::of(release.account()), release.role());
  if (release.role() == v1::ROLE_PRODUCER) {
    if (const auto later = postponed_release(context, Address::of(edit.account.producer_key()))) {
      edit.deposit.set_release_height(std::max(edit.deposit.release_height(), later->value));
      edit.save(context.state);
    }
  }
  // The wait has been restarted or made longer.
  if (edit.deposit.release_height() > context.height.value) {
    schedule_release(context.state, edit.owner, edit.role, {edit.deposit.release_height()});
    return;
  }
  edit.pay_out(Amount{edit.deposit.leaving()});
  edit.deposit.clear_leaving();
  edit.deposit.clear_release_height();
  edit.save(context.state);
}

Verdict put_at_risk(StateDraft& state, const Address& account, v1::Role role, Amount amount) {
  DepositEdit edit(state, account, role);
  if (free_part(edit.deposit) < amount) {
    return reject(Code::bond_too_low, "this needs {} of free {} and there is {}: bond more", amount.text(),
                  deposit_name(role), free_part(edit.deposit).text());
  }
  edit.deposit.set_at_risk((Amount{edit.deposit.at_risk()} + amount).units);
  edit.save(state);
  return {};
}

void end_risk(StateDraft& state, const Address& account, v1::Role role, Amount amount, Amount lost) {
  invariant(lost <= amount, "no more is lost than was at risk");
  DepositEdit edit(state, account, role);
  edit.deposit.set_at_risk((Amount{edit.deposit.at_risk()} - amount).units);
  edit.deposit.set_amount((edit.amount() - lost).units);
  edit.save(state);
}

}  // namespace crosscheck::contracts
