#include "node/index/answers.h"
#include "node/index/presenter.h"

namespace crosscheck::node::index {
namespace {

/// A bounded part of the graph of stories, grown a ring at a time.
class Neighbourhood {
 public:
  struct Member {
    uint32_t story;
    uint32_t distance;
  };

  Neighbourhood(const Graph& graph, uint32_t limit) : graph_(&graph), limit_(limit) {}

  const std::vector<Member>& members() const { return members_; }
  const std::vector<uint32_t>& edges() const { return edges_; }
  bool truncated() const { return truncated_; }
  uint32_t place_of(uint32_t item) const { return places_.at(story_of(item)); }

  void add(uint32_t item, uint32_t distance) {
    places_.emplace(story_of(item), members_.size());
    members_.push_back({story_of(item), distance});
  }

  /// Adds the neighbours of the members that are one step nearer, the most voted first.
  void grow_to(uint32_t distance) {
    std::vector<Ranked> leads;
    for (const Member& member : members_) {
      if (member.distance + 1 != distance) continue;
      visit_relations(member.story, [&](Ranked relation, uint32_t other) {
        if (!places_.contains(other)) leads.push_back(relation);
      });
    }
    take_best_first(leads, [&](uint32_t relation) {
      const auto [first, second] = graph_->relations()[relation].items;
      const uint32_t outsider = places_.contains(story_of(first)) ? second : first;
      if (places_.contains(story_of(outsider))) return true;
      if (members_.size() == limit_) return false;
      add(outsider, distance);
      join(relation);
      return true;
    });
  }

  /// Adds the relations among the members beyond those by which they were reached.
  void add_cross_edges(size_t max_edges) {
    std::vector<Ranked> relations;
    for (const Member& member : members_) {
      visit_relations(member.story, [&](Ranked relation, uint32_t other) {
        if (other > member.story && places_.contains(other)) relations.push_back(relation);
      });
    }
    take_best_first(relations, [&](uint32_t relation) {
      if (edges_.size() == max_edges) return false;
      join(relation);
      return true;
    });
  }

 private:
  uint32_t story_of(uint32_t item) const { return graph_->items()[item].story; }

  /// With the story at the other end of each.
  template <class Visit>
  void visit_relations(uint32_t story, Visit visit) const {
    for (const uint32_t item : graph_->stories()[story].items) {
      for (const uint32_t number : graph_->items()[item].relations) {
        const RelationNode& relation = graph_->relations()[number];
        if (relation.shown) visit(Ranked{relation.ruling.votes.total(), number}, story_of(relation.other(item)));
      }
    }
  }

  /// Until `take` says that there is no more room.
  template <class Take>
  void take_best_first(std::vector<Ranked>& relations, Take take) {
    std::ranges::make_heap(relations);
    for (; !relations.empty() && take(relations.front().number); relations.pop_back()) {
      std::ranges::pop_heap(relations);
    }
    truncated_ |= !relations.empty();
  }

  void join(uint32_t relation) {
    const auto [first, second] = graph_->relations()[relation].items;
    if (joined_.insert(std::minmax({place_of(first), place_of(second)})).second) edges_.push_back(relation);
  }

  const Graph* graph_;
  uint32_t limit_;
  std::vector<Member> members_;
  /// By story.
  boost::unordered_flat_map<uint32_t, uint32_t> places_;
  std::set<std::pair<uint32_t, uint32_t>> joined_;
  std::vector<uint32_t> edges_;
  bool truncated_ = false;
};

}  // namespace

Result<v1::GetGraphResponse> answer(Index& index, const v1::GetGraphRequest& request) {
  constexpr uint32_t nodes_per_seed = 10;
  constexpr size_t edges_per_node = 4;
  const auto presenter = Presenter::of(index);
  CROSSCHECK_TRY(presenter);
  const Graph& graph = presenter->graph();
  const uint32_t limit = bounded(request.limit(), 60, 200);

  Neighbourhood around(graph, limit);
  if (request.item().empty()) {
    RankedPage seeds(std::max(limit / nodes_per_seed, 1U), std::nullopt);
    presenter->rank_stories(v1::STORY_ORDER_EVIDENCE, {}, seeds);
    for (const Ranked& seed : seeds.finish()) around.add(seed.number, 0);
  } else {
    const auto centre = presenter->shown_item(request.item());
    CROSSCHECK_TRY(centre);
    around.add(*centre, 0);
  }
  for (uint32_t distance = 1; distance <= bounded(request.depth(), 2, 4) && !around.truncated(); ++distance) {
    around.grow_to(distance);
  }
  around.add_cross_edges(edges_per_node * limit);

  auto response = presenter->response<v1::GetGraphResponse>();
  response.set_truncated(around.truncated());
  for (const auto& [story, distance] : around.members()) {
    v1::GraphNode& node = *response.add_nodes();
    *node.mutable_story() = presenter->story(graph.stories()[story].items.front(), Presenter::Detail::brief);
    node.set_distance(distance);
  }
  for (const uint32_t number : around.edges()) {
    const RelationNode& relation = graph.relations()[number];
    const auto [first, second] = std::ranges::minmax(relation.items);
    v1::GraphEdge& edge = *response.add_edges();
    edge.set_source(around.place_of(first));
    edge.set_target(around.place_of(second));
    edge.set_item_a(graph.items()[first].id.str());
    edge.set_item_b(graph.items()[second].id.str());
    *edge.mutable_tally() = to_wire(relation.ruling.votes);
    edge.set_verdict(to_wire(relation.ruling.finding.verdict));
    edge.set_leading(stance_of(relation.ruling.finding.leading));
  }
  return response;
}

}  // namespace crosscheck::node::index
