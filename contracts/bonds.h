#pragma once

#include "contracts/call.h"

/// Stakes and bonds: locking them, putting them at risk and getting them back.
namespace crosscheck::contracts {

Verdict apply(const v1::Bond& bond, Call& call);
Verdict apply(const v1::Unbond& unbond, Call& call);
void run(const v1::Task::Release& release, Context& context);

/// Locks from the balance whatever the deposit lacks of `target`.
Verdict raise_deposit(StateDraft& state, const Address& account, v1::Role role, Amount target);

/// Sets part of a bond behind one bid, seat or challenge.
Verdict put_at_risk(StateDraft& state, const Address& account, v1::Role role, Amount amount);
/// Ends that risk. The part `lost` leaves the bond, and the caller burns it or pays it out.
void end_risk(StateDraft& state, const Address& account, v1::Role role, Amount amount, Amount lost = {});

}  // namespace crosscheck::contracts
