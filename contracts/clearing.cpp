#include "contracts/clearing.h"

#include "contracts/judge/bids.h"
#include "contracts/judge/game.h"

namespace crosscheck::contracts {
namespace {

/// Each of these erases one record and what hangs on it, and returns how many keys that was.
int erase_participant(StateDraft& state, uint64_t cycle, uint32_t index) {
  const Address account = Address::of(tables::participant_addresses.get(state, cycle, index));
  const v1::Participant participant = tables::participants.get(state, cycle, account);
  if (participant.has_row()) tables::rows.erase(state, cycle, participant.row());
  tables::participants.erase(state, cycle, account);
  tables::participant_addresses.erase(state, cycle, index);
  int pages = 0;
  for (; tables::row_pages.find(state, cycle, account, pages); ++pages) {
    tables::row_pages.erase(state, cycle, account, pages);
  }
  return 3 + pages;
}

int erase_bid(StateDraft& state, uint64_t cycle, uint32_t index) {
  tables::made.erase(state, cycle, bid_mark(tables::bids.get(state, cycle, index)));
  tables::ranking.erase(state, cycle, index);
  tables::bids.erase(state, cycle, index);
  return 3;
}

int erase_draw(StateDraft& state, uint64_t cycle, uint32_t index) {
  tables::draws.erase(state, cycle, index);
  return 1;
}

int erase_dispute(StateDraft& state, uint64_t cycle, uint32_t index) {
  tables::made.erase(state, cycle, dispute_mark(tables::disputes.get(state, cycle, index)));
  tables::disputes.erase(state, cycle, index);
  return 2;
}

int erase_payment(StateDraft& state, uint64_t cycle, uint32_t index) {
  tables::payments.erase(state, cycle, index);
  return 1;
}

/// Erases the record at a place in all the cycle's lists, laid end to end. Returns 0 past the last.
int erase_record(StateDraft& state, const v1::Cycle& cycle, uint32_t place) {
  for (const auto& [count, erase] :
       {std::pair(cycle.participants(), &erase_participant), std::pair(cycle.bids(), &erase_bid),
        std::pair(cycle.draws(), &erase_draw), std::pair(cycle.disputes(), &erase_dispute),
        std::pair(cycle.payments(), &erase_payment)}) {
    if (place < count) return erase(state, cycle.number(), place);
    place -= count;
  }
  return 0;
}

}  // namespace

bool clear_some(Context& context, v1::Cycle& cycle) {
  if (owes_rewards(cycle) || context.height.value < cycle.deadline() + cycle.parameters().history_blocks())
    return false;
  cycle.set_cleared(true);
  constexpr int keys_per_block = 256;
  for (int keys = 0; keys < keys_per_block; cycle.set_cleared_records(cycle.cleared_records() + 1)) {
    const int erased = erase_record(context.state, cycle, cycle.cleared_records());
    if (erased == 0) {
      tables::fixed_pools.erase(context.state, cycle.number());
      return true;
    }
    keys += erased;
  }
  return false;
}

}  // namespace crosscheck::contracts
