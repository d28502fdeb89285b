#include "credibility/auditor.h"

namespace crosscheck::credibility {

void Auditor::start(const v1::ScoreReport& own_report) {
  follow(own_report.summary().place(), open_report(own_report, *post_->notary).entries);
}

void Auditor::follow(const v1::ScorePlace& node, std::vector<Entry> entries) {
  const auto weight_of = [](const Entry& entry) {
    return 1 + std::max(std::abs(entry.line.sums[0]), std::abs(entry.line.sums[1]));
  };
  uint64_t total = 0;
  for (const Entry& entry : entries) total += weight_of(entry);
  auto draw = static_cast<int64_t>(dice_.below(total));
  const auto chosen = std::ranges::find_if(entries, [&](const Entry& entry) { return (draw -= weight_of(entry)) < 0; });
  const HostCard* signer = chosen == entries.end() ? nullptr : post_->epoch->hosts.find(chosen->signer());
  subject_.reset();
  if (signer == nullptr) return;

  asked_ = signer->contact;
  *inquiry_.mutable_subject() = to_wire({TreeId::of(node.tree()), chosen->line.prefix()}, node.epoch(), node.pass());
  inquiry_.set_sample(dice_.below(chosen->proof.contribution().standing().list().count()));
  subject_ = std::move(*chosen);
  remind();
}

void Auditor::remind() {
  if (subject_) post_->outbox.add(asked_, v1::ScoreBatch::kInquiriesFieldNumber, inquiry_);
}

void Auditor::give_up(bool blames) {
  if (subject_ && blames) post_->shunned_until[subject_->signer()] = post_->epoch->number + 1;
  subject_.reset();
}

void Auditor::hear(const Contact& from, const v1::ScoreDisclosure& disclosure) {
  if (!subject_ || from != asked_) return;
  if (subject_->proof.has_contribution()) {
    if (accepts(disclosure.workings())) subject_.reset();
    return;
  }
  const v1::ScoreReport& report = disclosure.report();
  if (digest_of(report.summary()) != digest_of(subject_->proof.summary())) return;
  if (auto entries = post_->open(report, *post_->epoch)) follow(report.summary().place(), std::move(*entries));
}

bool Auditor::accepts(const v1::ScoreWorkings& workings) {
  if (digest_of(workings.standing()) != subject_->line.content) return false;
  const Finding finding = check_workings(workings, *post_->notary);
  // The sample is no part of the proof, and a long one would get it refused.
  if (finding == Finding::lie) (*post_->lies.emplace_back().mutable_workings() = workings).clear_sample();
  if (finding != Finding::sound) return false;

  const uint32_t sample = inquiry_.sample();
  const int32_t result = Inputs::decode(workings.inputs(), workings.list().scores_size()).value().results.at(sample);
  if (result == Inputs::no_result) return true;
  const v1::ScoreSummary& source = workings.sample();
  const auto root = line_of(source, *post_->notary);
  return root && root->depth == 0 && source.place().tree() == item_at(workings.list(), sample).view() &&
         is_entitled(source, *post_->epoch) && std::abs(result_of(root->sums, root->count) - result) <= 1;
}

}  // namespace crosscheck::credibility
