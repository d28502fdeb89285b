#include "contracts/execution.h"

#include <algorithm>

#include "contracts/cycles.h"
#include "contracts/dispatch.h"
#include "contracts/ledger.h"
#include "contracts/producers/epochs.h"
#include "core/merkle.h"

namespace crosscheck::contracts {

BlockExecution::BlockExecution(const StateReader& parent, const Address& builder, const BeaconShare& share)
    : parent_(&parent), draft_(parent), admission_(parent), builder_(builder), share_(share) {}

Result<v1::Receipt> BlockExecution::apply(const Transaction& transaction) {
  CROSSCHECK_TRY(admission_.check_terms(transaction));
  CROSSCHECK_TRY(debit(draft_, transaction.sender(), transaction.fee(), "the fee"));

  StateDraft attempt = draft_.nested();
  Call call = admission_.call_for(attempt, transaction);
  const Verdict verdict = run_messages(transaction, call);
  v1::Receipt receipt;
  Amount fee = transaction.fee();
  if (verdict) {
    draft_.keep(attempt);
    fee += call.surcharge;
    for (v1::Event& event : call.events) *receipt.add_events() = std::move(event);
  } else if (is_free(lane_of(transaction.body()))) {
    return std::unexpected(verdict.error());
  } else {
    receipt.set_code(static_cast<v1::Code>(verdict.error().code));
    receipt.set_detail(verdict.error().detail);
  }
  receipt.set_fee(fee.units);
  fees_ += fee;
  return receipt;
}

BlockOutcome BlockExecution::finish(const v1::Certificate& parent_commit) {
  const v1::Producers producers = tables::producers.get(draft_);
  const auto builder = std::ranges::find(producers.producers(), builder_.view(), &v1::Producer::key);
  invariant(builder != producers.producers().end(), "a block's builder is a producer");
  const Amount earned = fees_.scaled(1, 2);
  credit(draft_, Address::of(builder->account()), earned);
  burn(draft_, fees_ - earned);

  Context context = admission_.context_for(draft_);
  v1::Progress progress = tables::progress.get(draft_);
  progress.set_height(context.height.value);
  progress.set_beacon(next_beacon(*parent_, builder_, share_).value().str());
  advance_beacon_link(draft_, builder_, share_);
  advance_producers(context, builder_, parent_commit);
  advance_cycles(context, progress);
  tables::progress.put(draft_, progress);

  BlockOutcome outcome{draft_.take_changes(), std::move(context.events)};
  audit_supply(*parent_, outcome.changes);
  return outcome;
}

Hash receipt_leaf_hash(const v1::Receipt& receipt) {
  Hasher leaf = merkle::leaf_hasher();
  leaf.add_integer(static_cast<uint32_t>(receipt.code())).add_integer(receipt.fee());
  for (const v1::Event& event : receipt.events()) leaf.add_sized(event.SerializeAsString());
  return leaf.finish();
}

}  // namespace crosscheck::contracts
