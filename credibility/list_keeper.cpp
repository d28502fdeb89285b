#include "credibility/list_keeper.h"

namespace crosscheck::credibility {

Verdict ListKeeper::submit(const v1::ScoreList& list) {
  const auto kept = keep(list);
  CROSSCHECK_TRY(kept);
  if (*kept == nullptr || !post_->epoch) return {};
  plan(Address::of(list.head().annotator()), **kept);
  for (const Contact& holder : (*kept)->owed) post_->outbox.add(holder, v1::ScoreBatch::kListsFieldNumber, list);
  return {};
}

Result<ListKeeper::Kept*> ListKeeper::keep(const v1::ScoreList& list) {
  CROSSCHECK_TRY(check_list(list, *post_->notary));
  const v1::ScoreListHead& head = list.head();
  const Address annotator = Address::of(head.annotator());
  const SharedList old = find(annotator);
  if (old) {
    CROSSCHECK_TRY(check_replaces(head, old->head()));
    if (old->head().sequence() == head.sequence()) return nullptr;
  }
  if (bytes_ - (old ? old->items().size() : 0) + list.items().size() > shelf_.room_bytes) {
    return reject(Code::busy, "this node has no room for more score lists; try another");
  }
  v1::ScoreList plain = list;
  plain.DiscardUnknownFields();
  shelf_.store(plain);
  restore(plain);
  return &lists_.at(annotator);
}

void ListKeeper::restore(const v1::ScoreList& list) {
  Kept& kept = lists_[Address::of(list.head().annotator())];
  if (kept.list) bytes_ -= kept.list->items().size();
  kept = {std::make_shared<const v1::ScoreList>(list)};
  bytes_ += list.items().size();
}

SharedList ListKeeper::find(const Address& annotator) const {
  const auto found = lists_.find(annotator);
  return found == lists_.end() ? nullptr : found->second.list;
}

std::vector<SharedList> ListKeeper::all() const {
  std::vector<SharedList> lists;
  lists.reserve(lists_.size());
  for (const auto& [annotator, kept] : lists_) lists.push_back(kept.list);
  return lists;
}

std::vector<Contact> ListKeeper::other_holders(const Address& annotator) const {
  std::vector<Contact> contacts;
  for (const HostCard* host : post_->epoch->hosts.holders_of(annotator)) {
    if (host->account != post_->notary->account()) contacts.push_back(host->contact);
  }
  return contacts;
}

void ListKeeper::plan(const Address& annotator, Kept& kept) {
  const std::vector<Contact> served = std::exchange(kept.served, {});
  kept.owed.clear();
  for (const Contact& holder : other_holders(annotator)) {
    (std::ranges::count(served, holder) > 0 ? kept.served : kept.owed).push_back(holder);
  }
  if (!kept.owed.empty()) owing_.insert(annotator);
}

void ListKeeper::begin_epoch() {
  std::erase_if(lists_, [&](const auto& each) {
    const auto& [annotator, kept] = each;
    if (bytes_ <= shelf_.room_bytes / 2 || shelf_.admits(annotator)) return false;
    shelf_.erase(annotator);
    owing_.erase(annotator);
    bytes_ -= kept.list->items().size();
    return true;
  });
  for (auto& [annotator, kept] : lists_) {
    if (post_->epoch->stake_of(annotator) > 0) plan(annotator, kept);
  }
}

void ListKeeper::hand_over() {
  std::erase_if(owing_, [&](const Address& annotator) { return lists_.at(annotator).owed.empty(); });
  for (const Address& annotator : owing_) {
    const Kept& kept = lists_.at(annotator);
    for (const Contact& holder : kept.owed) post_->outbox.add(holder, v1::ScoreBatch::kListsFieldNumber, *kept.list);
  }
}

void ListKeeper::hear_list(const Contact& from, const v1::ScoreList& list) {
  const auto annotator = Address::parse(list.head().annotator());
  if (!annotator || !shelf_.admits(*annotator)) return;
  const auto kept = keep(list);
  if (!kept && kept.error().code != Code::too_late) return;
  // Nobody else may know that the sender missed a list, and it would go on counting the old one.
  if (const SharedList held = find(*annotator); held->head().sequence() > list.head().sequence()) {
    post_->outbox.add(from, v1::ScoreBatch::kListsFieldNumber, *held);
  }
  // A sender that is no holder may go away or tell only some, so then each holder tells the rest in the next epoch.
  if (kept && *kept != nullptr) {
    std::vector<Contact> holders = other_holders(*annotator);
    if (std::ranges::count(holders, from) > 0) (*kept)->served = std::move(holders);
  }
  post_->outbox.add(from, v1::ScoreBatch::kListReceiptsFieldNumber, list.head());
}

void ListKeeper::hear_receipt(const Contact& from, const v1::ScoreListHead& head) {
  const auto annotator = Address::parse(head.annotator());
  const auto found = annotator ? lists_.find(*annotator) : lists_.end();
  if (found == lists_.end() || found->second.list->head().sequence() != head.sequence()) return;
  if (std::erase(found->second.owed, from) > 0) found->second.served.push_back(from);
}

}  // namespace crosscheck::credibility
