#include "contracts/dispatch.h"

#include "contracts/bonds.h"
#include "contracts/judge/bids.h"
#include "contracts/judge/custody.h"
#include "contracts/judge/disputes.h"
#include "contracts/ledger.h"
#include "contracts/news.h"
#include "contracts/producers/evidence.h"
#include "contracts/producers/governance.h"
#include "contracts/producers/roster.h"
#include "contracts/rewards.h"
#include "contracts/staking.h"

namespace crosscheck::contracts {
namespace {

Verdict apply(const v1::Message& /*empty*/, Call& /*call*/) { return reject(Code::malformed, "a message is empty"); }

}  // namespace

Verdict run_messages(const Transaction& transaction, Call& call) {
  for (const v1::Message& message : transaction.body().messages()) {
    CROSSCHECK_TRY(visit_message(message, [&](const auto& kind) { return apply(kind, call); }));
  }
  return {};
}

}  // namespace crosscheck::contracts
