#pragma once

#include "contracts/accounts.h"
#include "contracts/call.h"

namespace crosscheck::contracts {

/// Minting stops here, so that no sum of amounts can overflow.
inline constexpr Amount max_supply{uint64_t{1} << 62U};

Verdict apply(const v1::Send& send, Call& call);

void credit(StateDraft& state, const Address& account, Amount amount);
/// `purpose` completes "cannot pay N for ...".
Verdict debit(StateDraft& state, const Address& account, Amount amount, std::string_view purpose);
Verdict debit(v1::Account& account, Amount amount, std::string_view purpose);

/// These change the supply alone: the caller credits or has taken the tokens. Minting returns how many there are.
Amount mint(StateDraft& state, Amount amount);
void burn(StateDraft& state, Amount amount);
void unburn(StateDraft& state, Amount amount);

/// Adds to the supply's totals what `changes` did to accounts, and aborts unless the supply still balances.
void audit_supply(const StateReader& before, Changes& changes);

}  // namespace crosscheck::contracts
