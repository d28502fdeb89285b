#include "credibility/host.h"

namespace crosscheck::credibility {
namespace {

constexpr size_t max_early_bytes = size_t{32} << 20U;
/// For one letter, whose questions may be far shorter than their answers.
constexpr size_t max_answer_bytes = size_t{16} << 20U;

}  // namespace

Host::Host(Notary& notary, Schedule schedule, const Hash& seed, ListShelf shelf)
    : post_{&notary, schedule},
      uplinks_(post_,
               [this](const Place& sender, v1::ScoreOutcome outcome, const Trace& trace) {
                 if (sender.prefix.is_key()) return steward_.learn(sender, outcome.root().summary(), trace);
                 branches_.pass_down(sender, std::move(outcome));
               }),
      lists_(post_, std::move(shelf)),
      auditor_(post_, seed) {}

void Host::begin(std::shared_ptr<const Epoch> epoch) {
  uplinks_.end_pass();
  auditor_.give_up(false);
  post_.epoch = std::move(epoch);
  post_.pass = 0;
  std::erase_if(post_.shunned_until, [&](const auto& shunned) { return shunned.second < post_.epoch->number; });
  next_step_ = post_.schedule.roll_call_steps();
  uplinks_.begin_epoch();
  lists_.begin_epoch();
}

void Host::advance(uint32_t step) {
  while (post_.epoch && next_step_ <= step && next_step_ < post_.schedule.epoch_steps()) run(next_step_++);
}

void Host::run(uint32_t step) {
  const Schedule& schedule = post_.schedule;
  if (step < schedule.first_pass_step()) {
    if (step % Schedule::retry_steps == 0) lists_.hand_over();
    return;
  }
  const uint32_t in_passes = step - schedule.first_pass_step();
  if (in_passes % schedule.pass_steps() == 0) begin_pass(in_passes / schedule.pass_steps());
  run_in_pass(in_passes % schedule.pass_steps());
}

void Host::begin_pass(uint32_t pass) {
  uplinks_.end_pass();
  post_.pass = pass;
  if (pass == 0) steward_.take_charge(lists_.all());
  branches_.begin_pass();
  steward_.begin_pass();
  early_bytes_ = 0;
  for (auto& [from, delivery] : std::exchange(early_, {})) hear_delivery(from, std::move(delivery));
}

void Host::run_in_pass(uint32_t step) {
  const Schedule& schedule = post_.schedule;
  const uint32_t slot = step / schedule.slot_steps;
  if (step % schedule.slot_steps == 0 && slot > 0 && slot <= max_depth + 1) branches_.close(max_depth + 1 - slot);
  if (step % Schedule::retry_steps == 0 && step != schedule.rising_steps()) auditor_.remind();
  if (step < schedule.rising_steps()) return uplinks_.deliver(max_depth - slot, step % schedule.slot_steps);

  const bool is_last = post_.is_last_pass();
  if (step == schedule.rising_steps()) {
    if (is_last) look_ups_.publish(branches_.roots());
    auditor_.give_up(true);
    const v1::ScoreReport* report = auditor_.is_due() ? branches_.any_report(auditor_.dice()) : nullptr;
    if (report != nullptr) auditor_.start(*report);
  }
  if (is_last && step == schedule.rising_steps() + schedule.slot_steps) look_ups_.adopt_epoch();
  if (!is_last) uplinks_.await_outcomes(step - schedule.rising_steps());
}

void Host::hear(const Contact& from, v1::ScoreBatch batch) {
  const auto may_answer = [this, limit = post_.outbox.size_bytes() + max_answer_bytes] {
    return post_.outbox.size_bytes() < limit;
  };
  for (const v1::ScoreQuery& query : batch.queries()) {
    if (may_answer()) look_ups_.hear_query(from, query);
  }
  if (!post_.epoch) return;
  for (const v1::ScoreAnswer& given : batch.answers()) look_ups_.hear_answer(from, given);
  for (const v1::ScoreList& list : batch.lists()) {
    if (may_answer()) lists_.hear_list(from, list);
  }
  for (const v1::ScoreListHead& head : batch.list_receipts()) lists_.hear_receipt(from, head);
  for (v1::ScoreDelivery& delivery : *batch.mutable_deliveries()) {
    if (may_answer()) hear_delivery(from, std::move(delivery));
  }
  for (const v1::ScorePlace& receipt : batch.receipts()) uplinks_.hear_receipt(from, receipt);
  for (v1::ScoreOutcome& outcome : *batch.mutable_outcomes()) uplinks_.hear_outcome(from, std::move(outcome));
  for (const v1::ScoreInquiry& inquiry : batch.inquiries()) {
    if (may_answer()) answer(from, inquiry);
  }
  for (const v1::ScoreDisclosure& disclosure : batch.disclosures()) auditor_.hear(from, disclosure);
}

void Host::hear_delivery(const Contact& from, v1::ScoreDelivery delivery) {
  const v1::ScorePlace& sender = delivery.sender();
  if (sender.epoch() != post_.epoch->number) return;
  const bool has_begun = next_step_ > post_.schedule.first_pass_step();
  if (has_begun && sender.pass() == post_.pass) return branches_.hear(from, delivery);
  if (sender.pass() != (has_begun ? post_.pass + 1 : 0) || early_bytes_ >= max_early_bytes) return;
  early_bytes_ += delivery.SpaceUsedLong();
  early_.emplace_back(from, std::move(delivery));
}

void Host::answer(const Contact& from, const v1::ScoreInquiry& inquiry) {
  v1::ScoreDisclosure disclosure;
  if (const v1::ScoreReport* report = branches_.report_at(inquiry.subject())) {
    *disclosure.mutable_report() = *report;
  } else if (auto workings = steward_.workings_for(inquiry)) {
    *disclosure.mutable_workings() = std::move(*workings);
  } else {
    return;
  }
  post_.outbox.add(from, v1::ScoreBatch::kDisclosuresFieldNumber, disclosure);
}

}  // namespace crosscheck::credibility
