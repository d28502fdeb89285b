#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>

#include "core/item.h"
#include "solver/assessment.h"

namespace crosscheck::node::index {

/// In place of an item's, story's, relation's or voter's number.
inline constexpr uint32_t no_number = UINT32_MAX;

/// A vote in a voter's list, where it names the relation, or in a relation's, where it names the voter.
using ListedVote = scoring::Cell;

struct ItemNode {
  ItemId id;
  Height height;
  /// 0 if the store did not hold its block. Reading it for each answer would be most of the answer's cost, since a
  /// block's summary shares a page of the store with its larger parts.
  int64_t time_ms = 0;
  /// It has none, and is not shown, while the node lacks its document.
  uint32_t story = no_number;
  std::vector<uint32_t> relations;
};

struct StoryNode {
  /// Earliest first.
  std::vector<uint32_t> items;
  /// These count its shown relations. The first is indexed by solver::RelationVerdict.
  std::array<uint32_t, 5> by_verdict{};
  uint32_t agreed = 0;
  uint64_t votes = 0;

  uint32_t count(solver::RelationVerdict verdict) const { return by_verdict[static_cast<size_t>(verdict)]; }
};

/// What a relation's votes come to under one model.
struct Ruling {
  solver::ByLabel<uint32_t> votes;
  solver::Finding finding;
  /// Voters of at least two viewpoints voted, and each such viewpoint agrees with the verdict.
  bool agreed = false;
};

struct RelationNode {
  std::array<uint32_t, 2> items{};
  /// The latest cycle in which it entered a row.
  uint64_t cycle = 0;
  /// In order of voter.
  std::vector<ListedVote> votes;
  Ruling ruling;
  /// Both items are.
  bool shown = false;

  uint32_t other(uint32_t item) const { return items[0] == item ? items[1] : items[0]; }
};

struct VoterNode {
  Address address;
  /// In the order that they were first cast.
  std::vector<ListedVote> votes;
};

/// One fit. Voters and relations go by the graph's numbers; newer ones are missing from the end.
struct ProvisionalModel {
  Height height;
  std::vector<solver::AssessedVoter> voters;
  std::vector<solver::Lean> leans;
  std::vector<solver::Viewpoint> viewpoints;
  /// The voters that have a place on the map.
  std::vector<uint32_t> mapped_voters;
};

/// Every item, relation and standing vote, in memory, with each story's counts kept current. It holds no text. Items
/// are numbered in order of height and then id, and relations as on the chain, but from 0.
class Graph {
 public:
  const std::vector<ItemNode>& items() const { return items_; }
  const std::vector<StoryNode>& stories() const { return stories_; }
  const std::vector<RelationNode>& relations() const { return relations_; }
  const std::vector<VoterNode>& voters() const { return voters_; }
  const ProvisionalModel& model() const { return model_; }
  uint64_t vote_count() const { return vote_count_; }
  uint64_t shown_items() const { return shown_items_; }

  /// Each gives no_number for what is not there.
  uint32_t find_item(const ItemId& id) const;
  uint32_t find_relation(uint32_t item, uint32_t other) const;
  uint32_t find_voter(const Address& address) const;
  uint32_t find_story(std::string_view normalised_link) const;

  /// The earliest item of a shown item's story.
  uint32_t lead_of(uint32_t item) const { return stories_[items_[item].story].items.front(); }
  std::optional<int> vote_of(uint32_t voter, uint32_t relation) const;
  solver::Tally tally(uint32_t relation) const { return tally(relation, model_); }

  uint32_t add_item(const ItemId& id, Height height, int64_t time_ms);
  /// Puts the item into the story of its link.
  void show(uint32_t item, const Document& document);
  void hide(uint32_t item);
  /// Both give the number that it has already, if it has one.
  uint32_t add_relation(uint32_t item, uint32_t other);
  uint32_t add_voter(const Address& address);
  void set_cycle(uint32_t relation, uint64_t cycle) { relations_[relation].cycle = cycle; }
  /// Adds the vote or replaces the voter's earlier one. The ruling waits for rule_again().
  void cast(uint32_t voter, uint32_t relation, int value);
  void rule_again(uint32_t relation);

  /// The slow half of adopting a model, which changes nothing.
  std::vector<Ruling> rulings_under(const ProvisionalModel& model) const;
  void adopt(ProvisionalModel model, std::span<const Ruling> rulings);

 private:
  solver::Tally tally(uint32_t relation, const ProvisionalModel& model) const;
  Ruling rule(uint32_t relation, const ProvisionalModel& model) const;
  /// Adds the relation to its stories' counts, or with -1 takes it out.
  void count(const RelationNode& relation, int sign);
  void move_to_story(uint32_t item, uint32_t story);

  std::vector<ItemNode> items_;
  std::vector<StoryNode> stories_;
  std::vector<RelationNode> relations_;
  std::vector<VoterNode> voters_;
  ProvisionalModel model_;
  uint64_t vote_count_ = 0;
  uint64_t shown_items_ = 0;

  using PairKey = FixedBytes<struct PairTag, 2 * sizeof(uint32_t)>;
  static PairKey pair_key(uint32_t item, uint32_t other);

  boost::unordered_flat_map<ItemId, uint32_t> item_numbers_;
  boost::unordered_flat_map<PairKey, uint32_t> relation_numbers_;
  boost::unordered_flat_map<Address, uint32_t> voter_numbers_;
  /// By the hash of the normalised link.
  boost::unordered_flat_map<Hash, uint32_t> story_numbers_;
};

}  // namespace crosscheck::node::index
