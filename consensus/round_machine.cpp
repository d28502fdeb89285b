#include "consensus/round_machine.h"

#include <utility>

namespace crosscheck::consensus {

RoundMachine::RoundMachine(Height height, const ProducerSet& producers, std::optional<ProducerIndex> self)
    : height_(height), producers_(&producers), self_(self), tally_(producers), later_(producers) {}

std::vector<Effect> RoundMachine::start(const std::optional<Standing>& standing) {
  if (standing) {
    round_ = standing->last.round;
    step_ = standing->last.step;
    if (const auto& lock = standing->lock; lock && lock->value) lock_ = Lock{lock->round, *lock->value};
    // The last signature may never have left the node.
    effects_.emplace_back(Sign{standing->last});
    if (step_ == Step::propose) effects_.emplace_back(StartTimer{round_, Step::propose});
  } else {
    start_round(0);  // Line 10.
  }
  return std::exchange(effects_, {});
}

std::vector<Effect> RoundMachine::handle(const Event& event) {
  if (decided_) return {};
  std::visit([this](const auto& kind) { take(kind); }, event);
  while (!decide() && (skip_ahead() || prevote_on_proposal() || precommit_on_quorum() || leave_empty_round() ||
                       (step_ == Step::prevote && start_timer_on_quorum(Step::prevote)) ||  // Lines 34 and 35.
                       start_timer_on_quorum(Step::precommit))) {                           // Lines 47 and 48.
  }
  return std::exchange(effects_, {});
}

void RoundMachine::take(const StatementSeen& seen) {
  const bool too_far = seen.message.statement.round > round_ + 1;
  later_.note(seen.message, too_far);
  if (!too_far) count(seen.message);
}

void RoundMachine::take(const BlockChecked& checked) { blocks_.insert_or_assign(checked.block, checked); }

// Lines 18 and 19.
void RoundMachine::take(const BlockBuilt& built) {
  if (built.round != round_ || step_ != Step::propose) return;
  effects_.emplace_back(Sign{{height_, round_, Step::propose, built.block}});
}

// Lines 57 to 67.
void RoundMachine::take(const TimerFired& fired) {
  if (fired.round != round_) return;
  if (fired.step == Step::precommit) {
    start_round(round_ + 1);
  } else if (fired.step == step_) {
    vote(step_ == Step::propose ? Step::prevote : Step::precommit, std::nullopt);
  }
}

void RoundMachine::count(const Signed& message) {
  const auto equivocation = tally_.add(message);
  if (equivocation && accused_.insert(message.producer).second) effects_.emplace_back(Accuse{*equivocation});
}

// Lines 11 to 21. A proposer starts the timer too, since its signer may refuse.
void RoundMachine::start_round(Round round) {
  round_ = round;
  step_ = Step::propose;
  timers_started_.clear();
  for (const Signed& message : later_.release(round + 1)) count(message);
  effects_.emplace_back(StartTimer{round, Step::propose});
  if (self_ != producers_->proposer(height_, round)) return;

  // Lines 42 and 43 keep validValue as rounds pass. Reading it from the tally gives that block or a later one that
  // line 28 accepts as well, and needs no saving.
  for (Round earlier = round; earlier-- > 0;) {
    if (const Value block = valid_quorum_block(earlier, Step::prevote)) {
      effects_.emplace_back(Sign{{height_, round, Step::propose, block, earlier}});
      return;
    }
  }
  effects_.emplace_back(BuildBlock{round});
}

void RoundMachine::vote(Step step, const Value& value) {
  step_ = step;
  effects_.emplace_back(Sign{{height_, round_, step, value}});
}

bool RoundMachine::is_valid(const Hash& block) const {
  const auto found = blocks_.find(block);
  return found != blocks_.end() && found->second.builder.has_value();
}

Value RoundMachine::valid_quorum_block(Round round, Step step) const {
  const Value block = tally_.quorum_block(round, step);
  return block && is_valid(*block) ? block : std::nullopt;
}

bool RoundMachine::start_timer_on_quorum(Step step) {
  if (!producers_->is_quorum(tally_.power(round_, step)) || !timers_started_.insert(step).second) return false;
  effects_.emplace_back(StartTimer{round_, step});
  return true;
}

// Lines 49 to 51. The proposal serves there only to carry the block, so any round's will do.
bool RoundMachine::decide() {
  for (Round round = 0; round <= round_ + 1; ++round) {
    if (const Value block = valid_quorum_block(round, Step::precommit)) {
      decided_ = true;
      effects_.emplace_back(Decide{tally_.certificate(round, *block)});
      break;
    }
  }
  return decided_;
}

// Lines 55 and 56. A producer that is seen in a later round has reached this one too.
bool RoundMachine::skip_ahead() {
  const Round round = later_.honest_round();
  if (round <= round_) return false;
  start_round(round);
  return true;
}

bool RoundMachine::prevote_on_proposal() {
  if (step_ != Step::propose) return false;
  for (const Statement& proposal : tally_.proposals(round_)) {
    const auto found = blocks_.find(proposal.value.value_or(Hash{}));
    if (found == blocks_.end()) continue;
    const BlockChecked& checked = found->second;
    bool acceptable = !lock_ || lock_->block == checked.block;
    if (proposal.valid_round) {
      // Lines 28 to 33.
      if (tally_.quorum_block(*proposal.valid_round, Step::prevote) != checked.block) continue;
      acceptable = checked.builder && (acceptable || lock_->round <= *proposal.valid_round);
    } else {
      // Lines 22 to 27. A fresh block is its proposer's own work, and waits for its date.
      acceptable = acceptable && checked.builder == producers_->proposer(height_, round_);
      if (acceptable && checked.early) continue;
    }
    vote(Step::prevote, acceptable ? proposal.value : std::nullopt);
    return true;
  }
  return false;
}

bool RoundMachine::precommit_on_quorum() {
  if (step_ != Step::prevote) return false;
  // Lines 36 to 41.
  if (const Value block = valid_quorum_block(round_, Step::prevote)) {
    lock_ = Lock{round_, *block};
    vote(Step::precommit, block);
    return true;
  }
  // Lines 44 to 46.
  if (!producers_->is_quorum(tally_.power_for(round_, Step::prevote, std::nullopt))) return false;
  vote(Step::precommit, std::nullopt);
  return true;
}

// Line 65 at once: after a quorum of precommits for nil the round can decide nothing, so the timer has no purpose.
bool RoundMachine::leave_empty_round() {
  if (!producers_->is_quorum(tally_.power_for(round_, Step::precommit, std::nullopt))) return false;
  start_round(round_ + 1);
  return true;
}

}  // namespace crosscheck::consensus
