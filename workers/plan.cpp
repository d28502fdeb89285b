#include "workers/plan.h"

#include "client/drafts.h"
#include "contracts/accounts.h"

namespace crosscheck::workers {

void Plan::buy(v1::Message message, v1::Role role, Amount cost) {
  if (!behind_) intents_.push_back({std::move(message), role, cost});
}

bool Plan::reserve(v1::Role role, Amount bond) {
  const v1::Deposit& deposit = contracts::deposit_of(account_.account(), role);
  const Amount needed = Amount{deposit.at_risk()} + (reserved_[role] += bond);
  keep_bonded(role, needed);
  return !behind_ && needed <= Amount{deposit.amount()};
}

void Plan::keep_bonded(v1::Role role, Amount least) { targets_[role] = std::max(targets_[role], least); }

std::vector<Intent> Plan::finish() {
  std::vector<Intent> rest = std::exchange(intents_, {});
  for (const auto& [role, least] : targets_) {
    const Amount held{contracts::deposit_of(account_.account(), role).amount()};
    const Amount target = std::max(least, held);
    if (target > held || (role == v1::ROLE_ATTESTER && !account_.in_attester_pool())) {
      buy(client::bond_message(role, target), role, target - held);
    }
  }
  std::ranges::move(rest, std::back_inserter(intents_));
  return std::move(intents_);
}

}  // namespace crosscheck::workers
