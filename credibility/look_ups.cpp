#include "credibility/look_ups.h"

namespace crosscheck::credibility {

void LookUps::publish(std::span<const v1::ScoreReport* const> roots) {
  auto& reports = published_[post_->epoch->number];
  for (const v1::ScoreReport* root : roots) reports[ItemId::of(root->summary().place().tree())] = *root;
  while (published_.size() > 2) published_.erase(published_.begin());
}

void LookUps::find_credibility(const ItemId& item, p2p::Time deadline, OnCredibility done) {
  if (!finished_) return done(reject(Code::wrong_stage, "this node has not yet seen the peers work out any scores"));
  v1::ScoreQuery query;
  query.set_epoch(finished_->number);
  query.set_item(item.str());
  const auto choose = [this, item, epoch = finished_, done = std::move(done)](const Result<Answers>& answers) {
    if (!answers) return done(std::unexpected(answers.error()));
    Credibility best{epoch->number};
    bool is_claimed = false;
    for (const auto& answer : *answers) {
      if (!answer || !answer->has_report()) continue;
      const v1::ScoreReport& report = answer->report();
      const v1::ScorePlace& place = report.summary().place();
      if (place.tree() != item.view() || place.depth() > 0 || place.pass() + 1 != passes) continue;
      const auto root = line_of(report.summary(), *post_->notary);
      is_claimed = is_claimed || root;
      if (!root || root->count <= best.scorers || !post_->open(report, *epoch)) continue;
      best.scorers = root->count;
      best.value = to_fraction(result_of(root->sums, root->count));
    }
    // A node whose roll differs from the others' cannot check their reports, which is not to say that there are none.
    if (is_claimed && best.scorers == 0) {
      return done(reject(Code::unavailable, "the peers' result for that item does not check out; try again later"));
    }
    done(best);
  };
  ask(finished_->hosts.hosts_of({item}), std::move(query), deadline, choose);
}

void LookUps::find_list(const Address& annotator, p2p::Time deadline, OnList done) {
  if (!post_->epoch) return done(reject(Code::wrong_stage, "this node does not know yet which peers hold scores"));
  v1::ScoreQuery query;
  query.set_annotator(annotator.str());
  const auto choose = [this, annotator, done = std::move(done)](const Result<Answers>& answers) {
    if (!answers) return done(std::unexpected(answers.error()));
    // The caller will build on the answer, and a few holders may all have missed the latest list.
    if (2 * std::ranges::count_if(*answers, [](const auto& each) { return each.has_value(); }) <=
        std::ssize(*answers)) {
      return done(reject(Code::unavailable, "too few of the peers that hold those scores answered; try again later"));
    }
    SharedList best = lists_->find(annotator);
    for (const auto& answer : *answers) {
      if (!answer || answer->list().head().annotator() != annotator.view()) continue;
      if (best && best->head().sequence() >= answer->list().head().sequence()) continue;
      if (check_list(answer->list(), *post_->notary)) best = std::make_shared<const v1::ScoreList>(answer->list());
    }
    done(best);
  };
  ask(post_->epoch->hosts.holders_of(annotator), std::move(query), deadline, choose);
}

void LookUps::ask(const HostCards& hosts, v1::ScoreQuery query, p2p::Time deadline, OnAnswers done) {
  if (hosts.empty()) return done(reject(Code::wrong_stage, "no peer has offered to work out scores in this epoch"));
  if (open_.size() == max_open) return done(reject(Code::busy, "the node has too many look-ups open; try again"));
  query.set_number(++next_number_);
  Open& open = open_[next_number_] = {{}, Answers(hosts.size()), deadline, std::move(done)};
  for (const HostCard* host : hosts) {
    open.asked.push_back(host->contact);
    post_->outbox.add(host->contact, v1::ScoreBatch::kQueriesFieldNumber, query);
  }
}

void LookUps::finish(uint64_t number) {
  Open open = std::move(open_.extract(number).mapped());
  if (std::ranges::none_of(open.answers, [](const auto& answer) { return answer.has_value(); })) {
    return open.done(reject(Code::unavailable, "none of the peers that hold those scores answered; try again later"));
  }
  open.done(std::move(open.answers));
}

void LookUps::expire(p2p::Time now) {
  std::vector<uint64_t> late;
  for (const auto& [number, open] : open_) {
    if (open.deadline <= now) late.push_back(number);
  }
  for (const uint64_t number : late) finish(number);
}

void LookUps::hear_query(const Contact& from, const v1::ScoreQuery& query) {
  v1::ScoreAnswer answer;
  answer.set_number(query.number());
  if (const auto annotator = Address::parse(query.annotator())) {
    if (const SharedList list = lists_->find(*annotator)) *answer.mutable_list() = *list;
  } else {
    const auto item = ItemId::parse(query.item());
    const auto reports = published_.find(query.epoch());
    // A host that missed the epoch must not call the item unscored.
    if (!item || reports == published_.end()) return;
    const auto report = reports->second.find(*item);
    if (report != reports->second.end()) *answer.mutable_report() = report->second;
  }
  post_->outbox.add(from, v1::ScoreBatch::kAnswersFieldNumber, answer);
}

void LookUps::hear_answer(const Contact& from, const v1::ScoreAnswer& answer) {
  const auto found = open_.find(answer.number());
  if (found == open_.end()) return;
  Open& open = found->second;
  for (size_t index = 0; index < open.asked.size(); ++index) {
    if (open.asked[index] == from) open.answers[index] = answer;
  }
  if (std::ranges::all_of(open.answers, [](const auto& each) { return each.has_value(); })) finish(answer.number());
}

}  // namespace crosscheck::credibility
