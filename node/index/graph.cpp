#include "node/index/graph.h"

#include <algorithm>
#include <ranges>

#include "node/index/links.h"

namespace crosscheck::node::index {
namespace {

template <class Key>
uint32_t number_in(const boost::unordered_flat_map<Key, uint32_t>& numbers, const Key& key) {
  const auto found = numbers.find(key);
  return found == numbers.end() ? no_number : found->second;
}

bool is_agreed(const solver::Tally& tally, const solver::Finding& finding) {
  if (finding.verdict != solver::verdict_of(finding.leading)) return false;
  uint32_t agreeing = 0;
  for (const auto& votes : std::span(tally.by_viewpoint).first(solver::max_viewpoints)) {
    if (votes.total() == 0) continue;
    if (2 * votes[finding.leading] <= votes.total()) return false;
    ++agreeing;
  }
  return agreeing >= 2;
}

}  // namespace

Graph::PairKey Graph::pair_key(uint32_t item, uint32_t other) {
  return std::bit_cast<PairKey>(std::array{std::min(item, other), std::max(item, other)});
}

uint32_t Graph::find_item(const ItemId& id) const { return number_in(item_numbers_, id); }
uint32_t Graph::find_voter(const Address& address) const { return number_in(voter_numbers_, address); }

uint32_t Graph::find_relation(uint32_t item, uint32_t other) const {
  return number_in(relation_numbers_, pair_key(item, other));
}

uint32_t Graph::find_story(std::string_view normalised_link) const {
  const uint32_t story = number_in(story_numbers_, sha256(normalised_link));
  return story == no_number || stories_[story].items.empty() ? no_number : story;
}

std::optional<int> Graph::vote_of(uint32_t voter, uint32_t relation) const {
  const auto& votes = relations_[relation].votes;
  const auto vote = std::ranges::lower_bound(votes, voter, {}, &ListedVote::column);
  return vote != votes.end() && vote->column() == voter ? std::optional(vote->value()) : std::nullopt;
}

uint32_t Graph::add_item(const ItemId& id, Height height, int64_t time_ms) {
  const auto [entry, is_new] = item_numbers_.try_emplace(id, items_.size());
  if (is_new) items_.push_back({id, height, time_ms});
  return entry->second;
}

uint32_t Graph::add_voter(const Address& address) {
  const auto [entry, is_new] = voter_numbers_.try_emplace(address, voters_.size());
  if (is_new) voters_.push_back({address});
  return entry->second;
}

uint32_t Graph::add_relation(uint32_t item, uint32_t other) {
  const auto [entry, is_new] = relation_numbers_.try_emplace(pair_key(item, other), relations_.size());
  if (!is_new) return entry->second;
  RelationNode& relation = relations_.emplace_back(std::array{item, other});
  relation.shown = items_[item].story != no_number && items_[other].story != no_number;
  count(relation, 1);
  for (const uint32_t end : relation.items) items_[end].relations.push_back(entry->second);
  return entry->second;
}

void Graph::show(uint32_t item, const Document& document) {
  if (items_[item].story != no_number) return;
  auto story = static_cast<uint32_t>(stories_.size());
  if (const auto link = read_link(document.url)) {
    story = story_numbers_.try_emplace(sha256(link->normalised), story).first->second;
  }
  if (story == stories_.size()) stories_.emplace_back();
  auto& members = stories_[story].items;
  members.insert(std::ranges::lower_bound(members, item), item);
  move_to_story(item, story);
  ++shown_items_;
}

void Graph::hide(uint32_t item) {
  if (items_[item].story == no_number) return;
  std::erase(stories_[items_[item].story].items, item);
  move_to_story(item, no_number);
  --shown_items_;
}

void Graph::move_to_story(uint32_t item, uint32_t story) {
  for (const uint32_t relation : items_[item].relations) count(relations_[relation], -1);
  items_[item].story = story;
  for (const uint32_t number : items_[item].relations) {
    RelationNode& relation = relations_[number];
    relation.shown = story != no_number && items_[relation.other(item)].story != no_number;
    count(relation, 1);
  }
}

void Graph::count(const RelationNode& relation, int sign) {
  if (!relation.shown) return;
  const auto add_to = [&](StoryNode& story) {
    story.by_verdict[static_cast<size_t>(relation.ruling.finding.verdict)] += sign;
    story.agreed += relation.ruling.agreed ? sign : 0;
    story.votes += sign * int64_t{relation.ruling.votes.total()};
  };
  const uint32_t first = items_[relation.items[0]].story;
  const uint32_t second = items_[relation.items[1]].story;
  add_to(stories_[first]);
  if (second != first) add_to(stories_[second]);
}

void Graph::cast(uint32_t voter, uint32_t relation, int value) {
  auto& votes = relations_[relation].votes;
  auto& own_votes = voters_[voter].votes;
  const auto place = std::ranges::lower_bound(votes, voter, {}, &ListedVote::column);
  if (place == votes.end() || place->column() != voter) {
    votes.insert(place, ListedVote::of(voter, value));
    own_votes.push_back(ListedVote::of(relation, value));
    ++vote_count_;
  } else if (place->value() != value) {
    *place = ListedVote::of(voter, value);
    auto newest_first = std::views::reverse(own_votes);
    *std::ranges::find(newest_first, relation, &ListedVote::column) = ListedVote::of(relation, value);
  }
}

solver::Tally Graph::tally(uint32_t relation, const ProvisionalModel& model) const {
  static const solver::AssessedVoter newcomer{.weight = solver::vote_weight({}, 0)};
  solver::Tally tally;
  for (const ListedVote vote : relations_[relation].votes) {
    const auto& voter = vote.column() < model.voters.size() ? model.voters[vote.column()] : newcomer;
    tally.add(vote.value(), voter.weight, voter.viewpoint);
  }
  return tally;
}

Ruling Graph::rule(uint32_t relation, const ProvisionalModel& model) const {
  const solver::Tally votes = tally(relation, model);
  const auto finding = solver::decide(votes, relation < model.leans.size() ? model.leans[relation] : solver::Lean{});
  return {votes.votes, finding, is_agreed(votes, finding)};
}

void Graph::rule_again(uint32_t relation) {
  count(relations_[relation], -1);
  relations_[relation].ruling = rule(relation, model_);
  count(relations_[relation], 1);
}

std::vector<Ruling> Graph::rulings_under(const ProvisionalModel& model) const {
  std::vector<Ruling> rulings;
  rulings.reserve(relations_.size());
  for (uint32_t relation = 0; relation < relations_.size(); ++relation) rulings.push_back(rule(relation, model));
  return rulings;
}

void Graph::adopt(ProvisionalModel model, std::span<const Ruling> rulings) {
  invariant(rulings.size() == relations_.size(), "every relation has a ruling");
  model_ = std::move(model);
  for (size_t number = 0; number < rulings.size(); ++number) {
    RelationNode& relation = relations_[number];
    const Ruling& ruling = rulings[number];
    const bool moves = ruling.finding.verdict != relation.ruling.finding.verdict ||
                       ruling.agreed != relation.ruling.agreed || ruling.votes.total() != relation.ruling.votes.total();
    if (moves) count(relation, -1);
    relation.ruling = ruling;
    if (moves) count(relation, 1);
  }
}

}  // namespace crosscheck::node::index
