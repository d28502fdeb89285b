#include "contracts/ledger.h"

#include <algorithm>

namespace crosscheck::contracts {

Verdict apply(const v1::Send& send, Call& call) {
  CROSSCHECK_TRY(debit(call.state, call.sender, Amount{send.amount()}, "this transfer"));
  credit(call.state, Address::of(send.recipient()), Amount{send.amount()});
  return {};
}

void credit(StateDraft& state, const Address& account, Amount amount) {
  if (amount == Amount{}) return;
  v1::Account record = tables::accounts.get(state, account);
  record.set_balance((Amount{record.balance()} + amount).units);
  tables::accounts.put(state, account, record);
}

Verdict debit(v1::Account& account, Amount amount, std::string_view purpose) {
  const Amount balance{account.balance()};
  if (balance < amount) {
    return reject(Code::unfunded, "unfunded: a balance of {} cannot pay {} for {}", balance.text(), amount.text(),
                  purpose);
  }
  account.set_balance((balance - amount).units);
  return {};
}

Verdict debit(StateDraft& state, const Address& account, Amount amount, std::string_view purpose) {
  if (amount == Amount{}) return {};
  v1::Account record = tables::accounts.get(state, account);
  CROSSCHECK_TRY(debit(record, amount, purpose));
  tables::accounts.put(state, account, record);
  return {};
}

Amount mint(StateDraft& state, Amount amount) {
  v1::Supply supply = tables::supply.get(state);
  amount = std::min(amount, max_supply - Amount{supply.genesis()} - Amount{supply.minted()});
  supply.set_minted((Amount{supply.minted()} + amount).units);
  tables::supply.put(state, supply);
  return amount;
}

void burn(StateDraft& state, Amount amount) {
  if (amount == Amount{}) return;
  v1::Supply supply = tables::supply.get(state);
  supply.set_burnt((Amount{supply.burnt()} + amount).units);
  tables::supply.put(state, supply);
}

void unburn(StateDraft& state, Amount amount) {
  v1::Supply supply = tables::supply.get(state);
  supply.set_burnt((Amount{supply.burnt()} - amount).units);
  tables::supply.put(state, supply);
}

void audit_supply(const StateReader& before, Changes& changes) {
  const Bytes supply_key = tables::supply.key();
  auto place = std::ranges::lower_bound(changes, supply_key, {}, &Change::key);
  const bool changed = place != changes.end() && place->key == supply_key;
  v1::Supply supply = changed ? tables::supply.decode(place->value.value()) : tables::supply.get(before);

  Holdings added{{supply.balances()}, {supply.stakes()}, {supply.bonds()}};
  Holdings removed;
  const auto count = [](Holdings& sum, const std::optional<Bytes>& record) {
    if (!record) return;
    const Holdings holdings = Holdings::of(tables::accounts.decode(*record));
    sum = {sum.balance + holdings.balance, sum.stake + holdings.stake, sum.bonds + holdings.bonds};
  };
  for (const auto& [key, value] : changes) {
    if (key.front() != tables::accounts.prefix) continue;
    count(added, value);
    count(removed, before.get(key));
  }
  invariant(
      added.total() + Amount{supply.burnt()} == removed.total() + Amount{supply.genesis()} + Amount{supply.minted()},
      "balances + stakes + bonds = genesis + minted - burnt");

  supply.set_balances((added.balance - removed.balance).units);
  supply.set_stakes((added.stake - removed.stake).units);
  supply.set_bonds((added.bonds - removed.bonds).units);
  if (!changed) place = changes.insert(place, {supply_key, std::nullopt});
  place->value = supply.SerializeAsString();
}

}  // namespace crosscheck::contracts
