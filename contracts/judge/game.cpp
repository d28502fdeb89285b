#include "contracts/judge/game.h"

#include <algorithm>

#include "contracts/agenda.h"
#include "contracts/bonds.h"
#include "contracts/judge/bids.h"
#include "contracts/judge/traversal.h"
#include "contracts/ledger.h"

namespace crosscheck::contracts {
namespace {

Party challenger_of(const v1::Dispute& dispute) { return {Address::of(dispute.challenger()), v1::ROLE_VALIDATOR}; }

}  // namespace

Hash dispute_mark(const v1::Dispute& dispute) {
  static const Hasher tag = Hasher::tagged("crosscheck/dispute");
  const v1::Target& target = dispute.target();
  return Hasher(tag)
      .add_integer(dispute.draw())
      .add(dispute.challenger())
      .add_integer(target.bid())
      .add_integer(static_cast<uint32_t>(target.tree()))
      .add_sized(target.attester())
      .add_integer(dispute.sample() ? dispute.position().last() : 0)
      .finish();
}

Game::Game(Context& context, Hearing hearing, v1::Dispute dispute)
    : context_(&context),
      hearing_(std::move(hearing)),
      dispute_(std::move(dispute)),
      bid_(tables::bids.get(context.state, hearing_.cycle.number(), dispute_.target().bid())) {}

Result<Game> Game::at(Context& context, const v1::Turn& turn) {
  auto dispute = tables::disputes.find(context.state, turn.cycle(), turn.dispute());
  if (!dispute || dispute->draw() != turn.draw()) {
    return reject(Code::not_found, "cycle {} has no dispute {} in draw {}", turn.cycle(), turn.dispute(), turn.draw());
  }
  if (dispute->outcome() != v1::OUTCOME_OPEN) return reject(Code::already_done, "this dispute has ended");
  if (std::cmp_not_equal(turn.step(), dispute->moves_size())) {
    return reject(std::cmp_less(turn.step(), dispute->moves_size()) ? Code::already_done : Code::wrong_stage,
                  "this dispute is at step {}, not {}", dispute->moves_size(), turn.step());
  }
  // A draw outlasts its disputes, so an open one belongs to the current draw.
  return Game(context, Hearing::of(context, tables::cycles.get(context.state, turn.cycle())), std::move(*dispute));
}

v1::Seat& Game::seat() {
  return *std::ranges::find(*hearing_.draw.mutable_seats(), dispute_.target().attester(), &v1::Seat::attester);
}

bool Game::target_has_fallen() const { return has_fallen(dispute_.target(), bid_, hearing_.draw); }

void Game::go_to(LeafRange range, const SumNode& node) {
  v1::Position& position = *dispute_.mutable_position();
  if (dispute_.target().tree() == v1::TREE_ERROR && !position.has_row() && range.size() == 1) {
    position.set_row(range.first);
    range = {0, tables::rows.get(context_->state, hearing_.cycle.number(), position.row()).votes()};
  }
  position.set_first(range.first);
  position.set_last(range.last);
  dispute_.set_node(kind_of(dispute_.target()).encode(node));
  dispute_.clear_shown();
}

void Game::record_move(bool by_defender) {
  v1::Dispute::Move& move = *dispute_.add_moves();
  move.set_height(context_->height.value);
  move.set_by_defender(by_defender);
  *move.mutable_position() = dispute_.position();
}

void Game::await_next_move() {
  const Height deadline = context_->height + hearing_.cycle.parameters().move_blocks();
  dispute_.set_deadline(deadline.value);
  v1::Task task;
  *task.mutable_timeout() = turn_of(hearing_.cycle.number(), dispute_);
  schedule(context_->state, deadline, task);
  save();
}

void Game::punish_defender() {
  v1::Cycle& cycle = hearing_.cycle;
  if (is_custody(dispute_.target())) {
    dismiss(*context_, cycle, seat(), v1::REASON_FALSE_CUSTODY, challenger_of(dispute_));
    return;
  }
  const Amount burnt = forfeit(*context_, cycle, solver_of(bid_), v1::REASON_FALSE_SOLUTION,
                               Amount{cycle.parameters().bid_bond()}, challenger_of(dispute_));
  bid_.set_status(v1::BID_STATUS_DISPROVED);
  bid_.set_refundable(burnt.units);
}

void Game::return_fee() {
  const bool custody = is_custody(dispute_.target());
  const Amount refundable{custody ? seat().refundable() : bid_.refundable()};
  const Amount refund = std::min(refundable, Amount{dispute_.fee()});
  if (custody) {
    seat().set_refundable((refundable - refund).units);
  } else {
    bid_.set_refundable((refundable - refund).units);
  }
  unburn(context_->state, refund);
  pay(*context_, hearing_.cycle, challenger_of(dispute_), v1::REASON_FEE_RETURNED, refund);
}

void Game::end(v1::Outcome outcome) {
  v1::Cycle& cycle = hearing_.cycle;
  const Party challenger = challenger_of(dispute_);
  const Amount bond{dispute_.sample() ? 0 : cycle.parameters().challenge_bond()};
  if (outcome == v1::OUTCOME_DEFENDER_WON && !dispute_.sample()) {
    forfeit(*context_, cycle, challenger, v1::REASON_FALSE_CHALLENGE, bond,
            is_custody(dispute_.target()) ? attester_of(seat()) : solver_of(bid_));
  } else {
    end_risk(context_->state, challenger.account, challenger.role, bond);
  }
  if (outcome == v1::OUTCOME_CHALLENGER_WON) punish_defender();
  if (outcome == v1::OUTCOME_MOOT) return_fee();

  dispute_.set_outcome(outcome);
  dispute_.clear_shown();
  cycle.set_open_disputes(cycle.open_disputes() - 1);
  tables::bids.put(context_->state, cycle.number(), bid_.number(), bid_);
  save();
}

void Game::save() {
  tables::disputes.put(context_->state, hearing_.cycle.number(), dispute_.number(), dispute_);
  hearing_.save(*context_);
}

}  // namespace crosscheck::contracts
