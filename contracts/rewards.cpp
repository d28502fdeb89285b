#include "contracts/rewards.h"

#include "contracts/agenda.h"
#include "contracts/judge/payments.h"
#include "contracts/judge/traversal.h"
#include "contracts/ledger.h"
#include "contracts/scoring/grade.h"

namespace crosscheck::contracts {
namespace {

Party staker_of(const v1::Row& row) { return {Address::of(row.voter()), v1::ROLE_STAKER}; }

/// Takes an unproven claim's bond out of the voter's account.
Amount take_claim_bond(Context& context, const v1::Cycle& cycle, v1::Row& row) {
  const Amount bond{cycle.parameters().challenge_bond()};
  v1::Account account = tables::accounts.get(context.state, staker_of(row).account);
  account.set_claim_bonds((Amount{account.claim_bonds()} - bond).units);
  tables::accounts.put(context.state, staker_of(row).account, account);
  row.clear_unproven_until();
  return bond;
}

/// Pays the row by its grade, and saves it and the cycle.
void pay_row(Context& context, v1::Cycle& cycle, uint32_t index, v1::Row& row) {
  const Amount paid = mint(context.state, scoring::reward(cycle.parameters(), Amount{row.stake()}, row.grade(),
                                                          Amount{cycle.total_stake()}));
  credit(context.state, staker_of(row).account, paid);
  *context.events.emplace_back().mutable_payment() = payment_to(cycle, staker_of(row), v1::REASON_GRADE, paid);
  row.set_claimed(true);
  row.set_paid(paid.units);
  tables::rows.put(context.state, cycle.number(), index, row);
  cycle.set_claimed_rows(cycle.claimed_rows() + 1);
  cycle.set_paid_to_stakers((Amount{cycle.paid_to_stakers()} + paid).units);
  save(context, cycle);
}

Result<v1::Row> unclaimed_row(const StateReader& state, const v1::Cycle& cycle, uint32_t index) {
  if (index >= cycle.rows()) return reject(Code::out_of_range, "the matrix has only {} rows", cycle.rows());
  auto row = tables::rows.find(state, cycle.number(), index);
  if (!row || row->claimed()) return reject(Code::already_done, "this row is paid already");
  return std::move(*row);
}

}  // namespace

Verdict apply(const v1::Claim& claim, Call& call) {
  auto cycle = cycle_in_stage(call, claim.cycle(), v1::STAGE_SETTLED);
  CROSSCHECK_TRY(cycle);
  auto row = unclaimed_row(call.state, *cycle, claim.row());
  CROSSCHECK_TRY(row);
  const SumNode root =
      root_of(tables::bids.get(call.state, claim.cycle(), cycle->winning_bid()).solution(), v1::TREE_ERROR);
  const SumNode node = scoring::error_tree().decode(claim.node()).value();
  if (!scoring::error_tree().verify(root, cycle->rows(), {claim.row(), claim.row() + 1}, node, claim.proof())) {
    return reject(Code::bad_proof, "this is not row {} of the winning error tree", claim.row());
  }
  const v1::Parameters& parameters = cycle->parameters();
  const scoring::Marks marks =
      scoring::mark(parameters.scoring(), parameters.full_consistency(),
                    {Amount{row->stake()}, row->votes(), row->vote_sum(), row->vote_square_sum()}, node.sums);

  if (row->unproven_until() != 0) {
    const Amount bond = take_claim_bond(call, *cycle, *row);
    if (row->grade() > marks.grade) {
      share_out(call, *cycle, staker_of(*row), v1::REASON_FALSE_CLAIM, bond, Party{call.sender, v1::ROLE_VALIDATOR});
    } else {
      credit(call.state, staker_of(*row).account, bond);
    }
  }
  row->set_grade(marks.grade);
  row->set_consistency(marks.consistency);
  pay_row(call, *cycle, claim.row(), *row);
  return {};
}

Verdict apply(const v1::ClaimUnproven& claim, Call& call) {
  const auto cycle = cycle_in_stage(call, claim.cycle(), v1::STAGE_SETTLED);
  CROSSCHECK_TRY(cycle);
  if (call.height.value > cycle->deadline()) {
    return reject(Code::too_late, "unproven claims closed at height {}; one with a proof still pays",
                  cycle->deadline());
  }
  const v1::Participant participant = tables::participants.get(call.state, claim.cycle(), call.sender);
  if (!participant.has_row()) return reject(Code::not_found, "the sender has no row in cycle {}", claim.cycle());
  auto row = unclaimed_row(call.state, *cycle, participant.row());
  CROSSCHECK_TRY(row);
  if (row->unproven_until() != 0) return reject(Code::already_done, "this row has an unproven claim already");

  const Amount bond{cycle->parameters().challenge_bond()};
  v1::Account account = tables::accounts.get(call.state, call.sender);
  CROSSCHECK_TRY(debit(account, bond, "the bond of an unproven claim"));
  account.set_claim_bonds((Amount{account.claim_bonds()} + bond).units);
  tables::accounts.put(call.state, call.sender, account);

  const Height due = call.height + cycle->parameters().claim_wait_blocks();
  row->set_grade(claim.grade());
  row->set_unproven_until(due.value);
  tables::rows.put(call.state, claim.cycle(), participant.row(), *row);
  v1::Task task;
  task.mutable_mature_claim()->set_cycle(claim.cycle());
  task.mutable_mature_claim()->set_row(participant.row());
  schedule(call.state, due, task);
  return {};
}

void run(const v1::Task::Maturity& maturity, Context& context) {
  v1::Cycle cycle = tables::cycles.get(context.state, maturity.cycle());
  auto row = unclaimed_row(context.state, cycle, maturity.row());
  // A claim with a proof came first.
  if (!row) return;
  credit(context.state, staker_of(*row).account, take_claim_bond(context, cycle, *row));
  pay_row(context, cycle, maturity.row(), *row);
}

}  // namespace crosscheck::contracts
