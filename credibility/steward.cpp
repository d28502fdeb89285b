#include "credibility/steward.h"

#include <ranges>

namespace crosscheck::credibility {

void Steward::take_charge(const std::vector<SharedList>& lists) {
  const Epoch& epoch = *post_->epoch;
  // Until counts have come down, any item may be one that everybody scores.
  uint32_t depth = 0;
  const size_t everybody = std::max({annotators_, epoch.hosts.size(), lists.size()});
  for (size_t crowd = everybody; crowd > leaf_scores; crowd >>= digit_bits) ++depth;
  depth = std::min(depth, max_depth);

  charges_.clear();
  for (const SharedList& list : lists) {
    const Address annotator = Address::of(list->head().annotator());
    const size_t count = list->scores_size();
    if (!is_counted(count, {}) || epoch.stake_of(annotator) == 0) continue;
    if (!post_->is_among(epoch.hosts.stewards_of(annotator))) continue;
    charges_.emplace(key_of(annotator.view(), epoch.number),
                     Charge{list, tree_of(*list), Inputs{.results = std::vector(count, Inputs::no_result)},
                            Sources(count), std::vector(count, depth), depth});
  }
}

void Steward::begin_pass() {
  for (auto& [key, charge] : charges_) {
    v1::ScoreStanding standing;
    standing.set_epoch(post_->epoch->number);
    standing.set_pass(post_->pass);
    standing.set_stake(post_->epoch->stake_of(Address::of(charge.list->head().annotator())));
    standing.set_steward(post_->notary->account().value().str());
    work_out(standing, *charge.list, charge.inputs);
    standing.set_signature(post_->notary->sign(digest_of(standing)).str());
    deliver(key, charge, standing);
    charge.shown.at(post_->pass % 2) = {std::move(standing), charge.inputs, charge.sources};
  }
}

void Steward::deliver(Prefix key, Charge& charge, const v1::ScoreStanding& standing) {
  v1::ScoreDelivery delivery;
  v1::ScoreContribution& contribution = *delivery.mutable_contribution();
  *contribution.mutable_standing() = standing;
  if (is_network_pass(post_->pass)) return uplinks_->add({network_tree, key}, charge.network_depth, delivery);
  for (uint32_t index = 0; index < charge.depths.size(); ++index) {
    contribution.set_index(index);
    contribution.set_score(charge.list->scores(static_cast<int>(index)));
    contribution.set_proof(charge.tree.prove({index, index + 1}));
    uplinks_->add({item_at(*charge.list, index), key}, charge.depths[index], delivery);
  }
}

void Steward::learn(const Place& sender, const v1::ScoreSummary& root, const Trace& trace) {
  Charge& charge = charges_.at(sender.prefix);
  if (sender.tree == network_tree) {
    charge.inputs.network = trace.root.sums;
    charge.network_depth = trace.fitting_depth;
    annotators_ = trace.root.count;
    return;
  }
  const auto indexes = std::views::iota(size_t{0}, charge.depths.size());
  const size_t index =
      *std::ranges::lower_bound(indexes, sender.tree, {}, [&](size_t each) { return item_at(*charge.list, each); });
  charge.inputs.results[index] = result_of(trace.root.sums, trace.root.count);
  charge.sources[index] = std::make_shared<const v1::ScoreSummary>(root);
  charge.depths[index] = trace.fitting_depth;
}

std::optional<v1::ScoreWorkings> Steward::workings_for(const v1::ScoreInquiry& inquiry) const {
  const v1::ScorePlace& subject = inquiry.subject();
  const auto found = charges_.find({subject.prefix(), subject.depth()});
  if (found == charges_.end()) return std::nullopt;
  const Shown& shown = found->second.shown.at(subject.pass() % 2);
  if (shown.standing.epoch() != subject.epoch() || shown.standing.pass() != subject.pass() ||
      inquiry.sample() >= shown.sources.size()) {
    return std::nullopt;
  }
  v1::ScoreWorkings workings;
  *workings.mutable_standing() = shown.standing;
  *workings.mutable_list() = *found->second.list;
  workings.set_inputs(shown.inputs.encode());
  if (const auto& source = shown.sources[inquiry.sample()]) *workings.mutable_sample() = *source;
  return workings;
}

}  // namespace crosscheck::credibility
