#include "contracts/judge/payments.h"

#include "contracts/bonds.h"
#include "contracts/ledger.h"

namespace crosscheck::contracts {
namespace {

void record_payment(Context& context, v1::Cycle& cycle, const v1::Payment& payment) {
  tables::payments.put(context.state, cycle.number(), cycle.payments(), payment);
  cycle.set_payments(cycle.payments() + 1);
  *context.events.emplace_back().mutable_payment() = payment;
}

}  // namespace

v1::Payment payment_to(const v1::Cycle& cycle, const Party& party, v1::Reason reason, Amount amount) {
  v1::Payment payment;
  payment.set_cycle(cycle.number());
  payment.set_account(party.account.str());
  payment.set_role(party.role);
  payment.set_reason(reason);
  payment.set_paid(amount.units);
  return payment;
}

void pay(Context& context, v1::Cycle& cycle, const Party& party, v1::Reason reason, Amount amount) {
  if (amount == Amount{}) return;
  credit(context.state, party.account, amount);
  record_payment(context, cycle, payment_to(cycle, party, reason, amount));
}

Amount share_out(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount lost,
                 const std::optional<Party>& winner) {
  v1::Payment loss = payment_to(cycle, loser, reason, {});
  loss.set_lost(lost.units);
  record_payment(context, cycle, loss);
  const Amount prize = winner ? lost.scaled(1, 2) : Amount{};
  if (winner) {
    pay(context, cycle, *winner, reason == v1::REASON_FALSE_CHALLENGE ? v1::REASON_DEFENDED : v1::REASON_CAUGHT_CHEAT,
        prize);
  }
  burn(context.state, lost - prize);
  return lost - prize;
}

Amount forfeit(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount bond,
               const std::optional<Party>& winner) {
  end_risk(context.state, loser.account, loser.role, bond, bond);
  return share_out(context, cycle, loser, reason, bond, winner);
}

void fine(Context& context, v1::Cycle& cycle, const Party& loser, v1::Reason reason, Amount bond) {
  const Amount lost = bond.scaled(1, 10);
  end_risk(context.state, loser.account, loser.role, bond, lost);
  share_out(context, cycle, loser, reason, lost, std::nullopt);
}

}  // namespace crosscheck::contracts
