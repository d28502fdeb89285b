#include "workers/plan.h"

#include "client/drafts.h"
#include "contracts/accounts.h"

namespace crosscheck::workers {

Plan::Plan(v1::GetAccountResponse account, bool behind, const Budget& budget, std::vector<Error>& troubles)
    : account_(std::move(account)), behind_(behind), budget_(&budget), troubles_(&troubles) {
  if (behind) return;
  for (const v1::Role role : service_roles) {
    if (const Verdict noted = budget.note_bond(role, held(role)); !noted) troubles.push_back(noted.error());
  }
}

Amount Plan::held(v1::Role role) const { return {contracts::deposit_of(account_.account(), role).amount()}; }

bool Plan::reserve(v1::Role role, Amount bond) {
  const Amount needed = Amount{contracts::deposit_of(account_.account(), role).at_risk()} + (reserved_[role] += bond);
  keep_bonded(role, needed);
  return !behind_ && needed <= held(role);
}

Verdict Plan::raise_target(v1::Role role, Amount least) {
  constexpr Amount kept_for_fees{Amount::units_per_token / 10};
  const Amount before = targets_.contains(role) ? targets_[role] : held(role);
  if (least > before) {
    if (added_ + (least - before) + kept_for_fees > Amount{account_.account().balance()}) {
      return reject(Code::unfunded, "unfunded: the {} needs a bond of {}; send tokens to its key", words(role),
                    least.text());
    }
    CROSSCHECK_TRY(budget_->cover(role, held(role), least));
    added_ += least - before;
  }
  targets_[role] = std::max(before, least);
  return {};
}

void Plan::keep_bonded(v1::Role role, Amount least) {
  if (behind_) return;
  if (const Verdict raised = raise_target(role, least); !raised) troubles_->push_back(raised.error());
}

std::vector<v1::Message> Plan::finish() {
  for (const auto& [role, target] : targets_) {
    if (target > held(role) || (role == v1::ROLE_ATTESTER && !account_.in_attester_pool())) {
      send(client::bond_message(role, target));
    }
  }
  return std::move(messages_);
}

}  // namespace crosscheck::workers
