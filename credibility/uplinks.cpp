#include "credibility/uplinks.h"

namespace crosscheck::credibility {
namespace {

/// So many passes at the end always go to every copy of a root.
constexpr uint32_t guarded_passes = 3;

std::vector<Line> lines_in(ByteView outline) {
  std::vector<Line> lines;
  lines.reserve(outline.size() / sizeof(Line));
  for (size_t offset = 0; offset + sizeof(Line) <= outline.size(); offset += sizeof(Line)) {
    lines.push_back(load<Line>(outline, offset));
  }
  return lines;
}

/// An outcome is kept, and passed on to every sender below, with outlines that need not match anything.
bool is_padded(const v1::ScoreOutcome& outcome) {
  constexpr size_t most_beside_backing = (max_depth + 1) * max_node_entries * sizeof(Line) + max_entry_bytes;
  const size_t backing_bytes = outcome.root().backing().size();
  return backing_bytes > max_backing_bytes || outcome.ByteSizeLong() - backing_bytes > most_beside_backing;
}

}  // namespace

void Uplinks::add(const Place& sender, uint32_t to_depth, v1::ScoreDelivery delivery) {
  if (!by_sender_.emplace(sender, uplinks_.size()).second) return;
  *delivery.mutable_sender() = post_->wire(sender);
  delivery.set_wants_receipt(post_->is_last_pass() || post_->epoch->number < careful_before_epoch_);
  const auto ceiling = ceilings_.find(sender);
  aim(uplinks_.emplace_back(sender, std::move(delivery)),
      ceiling == ceilings_.end() ? to_depth : std::min(to_depth, ceiling->second));
}

void Uplinks::aim(Uplink& uplink, uint32_t depth) const {
  uplink.delivery.set_to_depth(depth);
  uplink.targets.clear();
  for (const HostCard* host : post_->epoch->hosts.hosts_of(uplink.sender.above(depth))) {
    uplink.targets.push_back({host->contact});
  }
  // What one root can spoil in an early pass, the later ones shrink to almost nothing.
  if (!uplink.delivery.wants_receipt() && post_->pass + guarded_passes < passes) uplink.targets.resize(1);
}

void Uplinks::deliver(uint32_t depth, uint32_t step) {
  if (step % Schedule::retry_steps != 0 || (!std::exchange(has_work_, false) && step > 0)) return;
  for (Uplink& uplink : uplinks_) {
    const v1::ScoreDelivery& delivery = uplink.delivery;
    if (delivery.to_depth() == depth + 1 && delivery.wants_receipt() && !uplink.targets.front().has_receipt) {
      aim(uplink, depth);
    }
    if (delivery.to_depth() != depth || (step > 0 && !delivery.wants_receipt())) continue;
    for (const Target& target : uplink.targets) {
      if (target.has_receipt) continue;
      post_->outbox.add(target.contact, v1::ScoreBatch::kDeliveriesFieldNumber, delivery);
      has_work_ = true;
    }
  }
}

void Uplinks::await_outcomes(uint32_t step) {
  if (step % Schedule::retry_steps != 0 || (!std::exchange(has_work_, false) && step > 0)) return;
  for (Uplink& uplink : uplinks_) {
    // Those below are waiting, so a root that is slow cannot be waited for to the end.
    if (!uplink.is_settled && step >= post_->schedule.slot_steps) settle(uplink);
    if (uplink.is_settled) continue;
    has_work_ = true;
    // An outcome takes a step for each level.
    if (step <= uplink.delivery.to_depth() + 1) continue;
    become_careful();
    v1::ScoreDelivery reminder;
    *reminder.mutable_sender() = uplink.delivery.sender();
    reminder.set_to_depth(uplink.delivery.to_depth());
    for (const Target& target : uplink.targets) {
      if (!target.outcome) post_->outbox.add(target.contact, v1::ScoreBatch::kDeliveriesFieldNumber, reminder);
    }
  }
}

void Uplinks::end_pass() {
  for (Uplink& uplink : uplinks_) {
    if (!uplink.is_settled) settle(uplink);
    if (!uplink.is_left_out || post_->is_last_pass()) continue;
    become_careful();
    const uint32_t depth = uplink.delivery.to_depth();
    if (uplink.delivery.wants_receipt() && depth > 0) ceilings_[uplink.sender] = depth - 1;
  }
  uplinks_.clear();
  by_sender_.clear();
}

std::pair<Uplinks::Uplink*, Uplinks::Target*> Uplinks::find(const v1::ScorePlace& sender, const Contact& from) {
  const auto place = place_of(sender);
  const auto found = place && post_->is_now(sender) ? by_sender_.find(*place) : by_sender_.end();
  if (found == by_sender_.end()) return {};
  Uplink& uplink = uplinks_[found->second];
  const auto target = std::ranges::find(uplink.targets, from, &Target::contact);
  if (target == uplink.targets.end()) return {};
  return {&uplink, &*target};
}

void Uplinks::hear_receipt(const Contact& from, const v1::ScorePlace& sender) {
  if (Target* target = find(sender, from).second) target->has_receipt = true;
}

void Uplinks::hear_outcome(const Contact& from, v1::ScoreOutcome outcome) {
  const auto [uplink, target] = find(outcome.receiver(), from);
  if (uplink == nullptr || uplink->is_settled || is_padded(outcome)) return;
  target->outcome = std::move(outcome);
  if (std::ranges::all_of(uplink->targets, [](const Target& each) { return each.outcome.has_value(); })) {
    settle(*uplink);
  }
}

/// Of the roots' outcomes it takes the sound one that counts the most scores: a root can leave out, but not invent.
void Uplinks::settle(Uplink& uplink) {
  std::vector<v1::ScoreOutcome*> outcomes;
  for (Target& target : uplink.targets) {
    if (target.outcome) outcomes.push_back(&*target.outcome);
  }
  std::ranges::stable_sort(outcomes, std::greater(), [](const auto* each) { return each->root().summary().count(); });
  for (v1::ScoreOutcome* outcome : outcomes) {
    const auto traced = trace(uplink, *outcome);
    if (!traced || (uplink.delivery.to_depth() == 0 && !post_->open(outcome->root(), *post_->epoch))) continue;
    uplink.is_settled = true;
    uplink.is_left_out = !traced->is_included && !traced->is_crowded;
    outcome->mutable_root()->clear_backing();
    on_outcome_(uplink.sender, std::move(*outcome), *traced);
    break;
  }
  for (Target& target : uplink.targets) target.outcome.reset();
}

std::optional<Trace> Uplinks::trace(const Uplink& uplink, const v1::ScoreOutcome& outcome) const {
  const v1::ScoreSummary& summary = outcome.root().summary();
  const auto root = line_of(summary, *post_->notary);
  if (!root || root->depth > 0 || !post_->is_now(summary.place()) ||
      summary.place().tree() != uplink.sender.tree.view() || !is_entitled(summary, *post_->epoch) ||
      std::cmp_greater(outcome.outlines_size(), max_depth + 1)) {
    return std::nullopt;
  }
  const Prefix own = uplink.sender.prefix;
  Trace traced{*root};
  std::optional<uint32_t> fitting_depth;
  Line node = *root;
  for (const Bytes& outline : outcome.outlines()) {
    // The outline of a node that its parent took apart matches nothing.
    const std::vector<Line> lines = lines_in(outline);
    if (sum_lines(node.prefix(), lines) != node) continue;
    if (!fitting_depth && node.count <= leaf_scores) fitting_depth = node.depth;
    traced.fitting_depth = fitting_depth.value_or(std::min(node.depth + 1, max_depth));
    traced.is_crowded = lines.size() == max_node_entries;
    traced.is_included = std::ranges::any_of(lines, [&](const Line& line) { return own.covers(line.prefix()); });
    const auto next = std::ranges::find_if(lines, [&](const Line& line) { return line.prefix().covers(own); });
    if (traced.is_included || next == lines.end()) break;
    node = *next;
  }
  return traced;
}

}  // namespace crosscheck::credibility
