#include "contracts/cycles.h"

#include "contracts/agenda.h"
#include "contracts/bonds.h"
#include "contracts/clearing.h"
#include "contracts/judge/bids.h"
#include "contracts/judge/disputes.h"
#include "contracts/judge/rounds.h"
#include "contracts/rewards.h"
#include "contracts/scoring/rules.h"

namespace crosscheck::contracts {
namespace {

void run_task(const v1::Task& task, Context& context) {
  if (task.has_timeout()) run(task.timeout(), context);
  if (task.has_mature_claim()) run(task.mature_claim(), context);
  if (task.has_release()) run(task.release(), context);
}

void fix_matrix(Context& context, v1::Cycle& cycle, const Hash& beacon) {
  const Bytes pool = tables::attester_pool.get(context.state);
  if (cycle.rows() == 0) {
    end_unpaid(context, cycle, "no voter with ten votes revealed a stake");
  } else if (pool.empty()) {
    end_unpaid(context, cycle, "no attester had bonded");
  } else {
    static const Hasher tag = Hasher::tagged("crosscheck/fold-seed");
    cycle.set_fold_seed(Hasher(tag).add(beacon).add_integer(cycle.number()).finish().str());
    cycle.set_lambda(scoring::lambda(cycle.parameters().scoring(), cycle.lambda_sum(), Amount{cycle.total_stake()}));
    tables::fixed_pools.put(context.state, cycle.number(), pool);
    begin_stage(context, cycle, v1::STAGE_BID);
  }
}

void close_stage(Context& context, v1::Cycle& cycle, const Hash& beacon) {
  switch (cycle.stage()) {
    case v1::STAGE_VOTING:
      return begin_stage(context, cycle, v1::STAGE_REVEAL);
    case v1::STAGE_REVEAL:
      return fix_matrix(context, cycle, beacon);
    case v1::STAGE_BID:
      return begin_stage(context, cycle, v1::STAGE_OPEN);
    case v1::STAGE_OPEN:
      return begin_round(context, cycle, beacon);
    case v1::STAGE_ATTEST:
      return close_attest_stage(context, cycle);
    case v1::STAGE_SALT:
      return close_salt_stage(context, cycle);
    default:
      return close_challenge_stage(context, cycle, beacon);
  }
}

/// True once the cycle has ended and holds no more bonds.
bool advance_cycle(Context& context, uint64_t number, const Hash& beacon) {
  v1::Cycle cycle = tables::cycles.get(context.state, number);
  if (!has_ended(cycle)) {
    if (context.height.value < cycle.deadline() || cycle.open_disputes() > 0) return false;
    close_stage(context, cycle, beacon);
  }
  const bool done = has_ended(cycle) && release_some_bids(context, cycle);
  save(context, cycle);
  return done;
}

/// Ended cycles take turns, so one that is never claimed holds up no other.
void clear_one_cycle(Context& context, v1::Progress& progress) {
  auto& ended = *progress.mutable_ended_cycles();
  if (ended.empty()) return;
  const auto turn = ended.begin() + static_cast<int>(context.height.value % ended.size());
  v1::Cycle cycle = tables::cycles.get(context.state, *turn);
  if (clear_some(context, cycle)) ended.erase(turn);
  if (cycle.cleared()) save(context, cycle);
}

}  // namespace

void begin_cycle(Context& context, v1::Progress& progress) {
  v1::Cycle cycle;
  cycle.set_number(progress.voting_cycle() + 1);
  *cycle.mutable_parameters() = context.parameters;
  begin_stage(context, cycle, v1::STAGE_VOTING);
  save(context, cycle);
  progress.set_voting_cycle(cycle.number());
  progress.add_running_cycles(cycle.number());
}

void advance_cycles(Context& context, v1::Progress& progress) {
  for (const v1::Task& task : take_due_tasks(context, progress)) run_task(task, context);

  const Hash beacon = Hash::of(progress.beacon());
  for (const uint64_t number : std::exchange(*progress.mutable_running_cycles(), {})) {
    if (advance_cycle(context, number, beacon)) {
      progress.add_ended_cycles(number);
    } else {
      progress.add_running_cycles(number);
    }
  }
  if (tables::cycles.get(context.state, progress.voting_cycle()).stage() != v1::STAGE_VOTING) {
    begin_cycle(context, progress);
  }
  clear_one_cycle(context, progress);
}

}  // namespace crosscheck::contracts
