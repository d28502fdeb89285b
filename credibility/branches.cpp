#include "credibility/branches.h"

namespace crosscheck::credibility {

void Branches::begin_pass() {
  before_ = std::exchange(now_, {post_->epoch->number, post_->pass});
  for (Branch& branch : before_.branches) branch.outcome.reset();
}

void Branches::hear(const Contact& from, const v1::ScoreDelivery& delivery) {
  const auto sender = place_of(delivery.sender());
  if (!sender || delivery.to_depth() > max_depth || delivery.to_depth() >= sender->prefix.depth) return;
  const Place node = sender->above(delivery.to_depth());
  const auto found = now_.by_place.find(node);
  Branch* branch = found == now_.by_place.end() ? nullptr : &now_.branches[found->second];
  const bool is_known = branch != nullptr && std::ranges::count(branch->senders, std::pair(from, sender->prefix)) > 0;

  if (delivery.kind_case() == v1::ScoreDelivery::KIND_NOT_SET) {
    if (is_known && branch->outcome) send_outcome(*branch, from, sender->prefix);
    return;
  }
  if (!is_known) {
    if (node.prefix.depth >= now_.closed_depth || now_.entries >= max_entries) return;
    if (branch == nullptr && !post_->is_among(post_->epoch->hosts.hosts_of(node))) return;
    if (branch != nullptr && branch->offers.size() == stand_ins * 4 * max_node_entries) return;
    auto offer = check(from, delivery, node);
    if (!offer || offer->entry.line.prefix() != sender->prefix) return;
    if (branch == nullptr) {
      now_.by_place.emplace(node, now_.branches.size());
      branch = &now_.branches.emplace_back(node);
    }
    now_.entries += 1 + offer->parts.size();
    branch->offers.push_back(std::move(*offer));
    branch->senders.emplace_back(from, sender->prefix);
  }
  if (delivery.wants_receipt()) post_->outbox.add(from, v1::ScoreBatch::kReceiptsFieldNumber, delivery.sender());
}

std::optional<Branches::Offer> Branches::check(const Contact& from, const v1::ScoreDelivery& delivery,
                                               const Place& node) {
  Offer offer;
  v1::ScoreEntry& proof = offer.entry.proof;
  if (delivery.has_report()) {
    *proof.mutable_summary() = delivery.report().summary();
  } else {
    *proof.mutable_contribution() = delivery.contribution();
  }
  const Epoch& epoch = *post_->epoch;
  const HostCard* signer = epoch.hosts.find(offer.entry.signer());
  if (signer == nullptr || signer->contact != from) return std::nullopt;
  if (delivery.has_report()) {
    auto parts = post_->open(delivery.report(), epoch);
    if (!parts) return std::nullopt;
    offer.parts = std::move(*parts);
  }
  const auto line = line_of(proof, post_->wire(node), *post_->notary);
  if (!line || (!delivery.has_report() && !is_entitled(proof, epoch))) return std::nullopt;
  offer.entry.line = *line;
  return offer;
}

/// A report is taken apart if something from below it came here too, or if it rests on a shunned host.
std::vector<Entry> Branches::merge(std::vector<Offer> offers) const {
  const auto is_shunned = [&](const Entry& entry) { return post_->shunned_until.contains(entry.signer()); };
  std::ranges::stable_sort(offers, {}, [](const Offer& offer) { return offer.entry.line.prefix(); });
  std::vector<Entry> entries;
  for (auto offer = offers.begin(); offer != offers.end(); ++offer) {
    const bool overlaps = offer + 1 != offers.end() && offer->entry.line.prefix().covers(offer[1].entry.line.prefix());
    if (offer->parts.empty() ||
        !(overlaps || is_shunned(offer->entry) || std::ranges::any_of(offer->parts, is_shunned))) {
      entries.push_back(std::move(offer->entry));
    } else {
      std::ranges::move(offer->parts, std::back_inserter(entries));
    }
  }
  std::erase_if(entries, is_shunned);
  // Of two stewards' scores the newer list's stands, and then always the same steward's.
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    return std::tuple(entry.line.prefix(), ~entry.proof.contribution().standing().list().sequence(), ~entry.line.count,
                      std::string_view(entry.signer()));
  });
  std::vector<Entry> apart;
  for (Entry& entry : entries) {
    if (apart.size() == max_node_entries) break;
    if (apart.empty() || !apart.back().line.prefix().covers(entry.line.prefix())) apart.push_back(std::move(entry));
  }
  return apart;
}

void Branches::close(uint32_t depth) {
  now_.closed_depth = depth;
  for (Branch& branch : now_.branches) {
    if (branch.place.prefix.depth != depth) continue;
    const std::vector<Entry> entries = merge(std::move(branch.offers));
    if (entries.empty()) continue;
    branch.report = sign_report(post_->wire(branch.place), entries, *post_->notary);
    for (const Entry& entry : entries) branch.outline.append(view_of(std::span(&entry.line, 1)));
    if (depth > 0) {
      v1::ScoreDelivery delivery;
      *delivery.mutable_report() = branch.report;
      uplinks_->add(branch.place, depth - 1, std::move(delivery));
    } else if (!post_->is_last_pass()) {
      v1::ScoreOutcome outcome;
      *outcome.mutable_root() = branch.report;
      pass_down(branch.place, std::move(outcome));
    }
  }
}

void Branches::pass_down(const Place& place, v1::ScoreOutcome outcome) {
  Branch& branch = now_.branches[now_.by_place.at(place)];
  outcome.add_outlines(std::move(branch.outline));
  branch.outcome = std::move(outcome);
  for (const auto& [contact, prefix] : branch.senders) send_outcome(branch, contact, prefix);
}

void Branches::send_outcome(Branch& branch, const Contact& to, Prefix receiver) {
  *branch.outcome->mutable_receiver() = post_->wire({branch.place.tree, receiver});
  post_->outbox.add(to, v1::ScoreBatch::kOutcomesFieldNumber, *branch.outcome);
}

const v1::ScoreReport* Branches::report_at(const v1::ScorePlace& wire) const {
  const auto place = place_of(wire);
  for (const Pass* pass : {&now_, &before_}) {
    if (!place || pass->epoch != wire.epoch() || pass->number != wire.pass()) continue;
    if (const auto found = pass->by_place.find(*place); found != pass->by_place.end()) {
      return &pass->branches[found->second].report;
    }
  }
  return nullptr;
}

std::vector<const v1::ScoreReport*> Branches::roots() const {
  std::vector<const v1::ScoreReport*> reports;
  for (const Branch& branch : now_.branches) {
    if (branch.place.prefix.depth == 0 && branch.report.has_summary()) reports.push_back(&branch.report);
  }
  return reports;
}

const v1::ScoreReport* Branches::any_report(HashStream& dice) const {
  if (now_.branches.empty()) return nullptr;
  const v1::ScoreReport& report = now_.branches[dice.below(now_.branches.size())].report;
  return report.has_summary() ? &report : nullptr;
}

}  // namespace crosscheck::credibility
