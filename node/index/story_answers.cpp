#include <ranges>

#include "node/index/answers.h"
#include "node/index/links.h"
#include "node/index/presenter.h"

namespace crosscheck::node::index {
namespace {

constexpr size_t max_variants = 50;
constexpr size_t max_query_bytes = 2048;

enum class Side : uint8_t { supporting, opposing, neutral, contested };
constexpr size_t sides = 4;

Side side_of(const solver::Finding& finding) {
  if (finding.verdict == solver::RelationVerdict::contested) return Side::contested;
  if (finding.leading == 0) return Side::neutral;
  return finding.leading > 0 ? Side::supporting : Side::opposing;
}

/// A cursor is the side, then the place in it.
Result<std::vector<RankedPage>> evidence_pages(const v1::GetStoryRequest& request) {
  const auto cursor = parse_cursor(request.cursor(), 3);
  CROSSCHECK_TRY(cursor);
  std::vector<RankedPage> pages;
  for (size_t side = 0; side < sides; ++side) {
    if (cursor->empty()) {
      pages.emplace_back(std::min<uint32_t>(page_limit(request.limit()), max_page_limit / sides), std::nullopt);
    } else {
      pages.emplace_back(cursor->front() == side ? page_limit(request.limit()) : 0, Ranked{(*cursor)[1], (*cursor)[2]});
    }
  }
  return pages;
}

void offer_evidence(const Graph& graph, uint32_t story, std::span<RankedPage> pages) {
  for (const uint32_t member : graph.stories()[story].items) {
    for (const uint32_t number : graph.items()[member].relations | std::views::reverse) {
      const RelationNode& relation = graph.relations()[number];
      const uint32_t other = relation.other(member);
      // A relation between two of the story's own items is met twice.
      if (!relation.shown || (other < member && graph.items()[other].story == story)) continue;
      pages[static_cast<size_t>(side_of(relation.ruling.finding))].offer({relation.ruling.votes.total(), number});
    }
  }
}

v1::Neighbour neighbour_of(const Presenter& presenter, uint32_t item, uint32_t relation) {
  const auto& items = presenter.graph().items();
  auto [near, far] = std::ranges::minmax(presenter.graph().relations()[relation].items);
  if (far == item || items[near].story != items[item].story) std::swap(near, far);
  v1::Neighbour neighbour;
  *neighbour.mutable_item() = presenter.posting(far);
  neighbour.set_via(items[near].id.str());
  *neighbour.mutable_assessment() = presenter.assessment(relation);
  return neighbour;
}

/// The story whose link, or one of whose ids, is the whole query.
uint32_t story_named_by(const Graph& graph, const std::string& query) {
  if (const auto id = parse_item_id(query)) {
    const uint32_t item = graph.find_item(*id);
    return item == no_number ? no_number : graph.items()[item].story;
  }
  const auto link = read_link(query);
  return link ? graph.find_story(link->normalised) : no_number;
}

}  // namespace

Result<v1::ListStoriesResponse> answer(Index& index, const v1::ListStoriesRequest& request) {
  if (!v1::StoryOrder_IsValid(request.order())) return reject(Code::malformed, "the order is not a StoryOrder");
  auto page = RankedPage::of(request.limit(), request.cursor());
  CROSSCHECK_TRY(page);
  const auto presenter = Presenter::of(index);
  CROSSCHECK_TRY(presenter);
  presenter->rank_stories(request.order(), {request.min_height()}, *page);
  auto response = presenter->response<v1::ListStoriesResponse>();
  for (const Ranked& story : page->finish()) *response.add_stories() = presenter->story(story.number);
  response.set_next_cursor(page->next_cursor());
  return response;
}

Result<v1::GetStoryResponse> answer(Index& index, const v1::GetStoryRequest& request) {
  auto pages = evidence_pages(request);
  CROSSCHECK_TRY(pages);
  const auto presenter = Presenter::of(index, request.viewer());
  CROSSCHECK_TRY(presenter);
  const auto item = presenter->shown_item(request.item());
  CROSSCHECK_TRY(item);
  const Graph& graph = presenter->graph();
  const uint32_t story = graph.items()[*item].story;

  auto response = presenter->response<v1::GetStoryResponse>();
  *response.mutable_item() = presenter->posting(*item, Presenter::Detail::with_summary);
  *response.mutable_story() = presenter->story(*item);
  for (const uint32_t member : graph.stories()[story].items) {
    if (response.variants().size() == max_variants) break;
    if (member != *item) *response.add_variants() = presenter->posting(member);
  }
  offer_evidence(graph, story, *pages);
  const std::array evidence{response.mutable_supporting(), response.mutable_opposing(), response.mutable_neutral(),
                            response.mutable_contested()};
  for (size_t side = 0; side < sides; ++side) {
    RankedPage& page = (*pages)[side];
    for (const Ranked& relation : page.finish()) {
      *evidence[side]->add_neighbours() = neighbour_of(*presenter, *item, relation.number);
    }
    evidence[side]->set_total(page.total());
    if (const std::string next = page.next_cursor(); !next.empty()) {
      evidence[side]->set_next_cursor(fmt::format("{}.{}", side, next));
    }
  }
  return response;
}

Result<v1::GetPairResponse> answer(Index& index, const v1::GetPairRequest& request) {
  const auto presenter = Presenter::of(index, request.viewer());
  CROSSCHECK_TRY(presenter);
  const auto first = presenter->shown_item(request.item_a());
  CROSSCHECK_TRY(first);
  const auto second = presenter->shown_item(request.item_b());
  CROSSCHECK_TRY(second);
  if (*first == *second) return reject(Code::malformed, "a relation joins two different items, but these are one");
  auto response = presenter->response<v1::GetPairResponse>();
  v1::Pair& pair = *response.mutable_pair();
  *pair.mutable_item_a() = presenter->posting(*first, Presenter::Detail::with_summary);
  *pair.mutable_item_b() = presenter->posting(*second, Presenter::Detail::with_summary);
  *pair.mutable_assessment() = presenter->assessment(presenter->graph().find_relation(*first, *second));
  return response;
}

Result<v1::SearchStoriesResponse> answer(Index& index, const v1::SearchStoriesRequest& request) {
  if (request.query().size() > max_query_bytes) {
    return reject(Code::oversized, "the query has {} bytes, and the most is {}; shorten it", request.query().size(),
                  max_query_bytes);
  }
  auto page = RankedPage::of(request.limit(), request.cursor());
  CROSSCHECK_TRY(page);
  const auto matches = index.archive().with_search([&](SearchIndex& search) { return search.find(request.query()); });
  CROSSCHECK_TRY(matches);
  const auto presenter = Presenter::of(index);
  CROSSCHECK_TRY(presenter);
  const Graph& graph = presenter->graph();

  // No count of relations reaches the top two bits of a score.
  constexpr uint64_t closeness_step = uint64_t{1} << 62U;
  std::set<uint32_t> found;
  const auto offer = [&](uint32_t story, uint64_t closeness) {
    if (story == no_number || !found.insert(story).second) return;
    const StoryNode& node = graph.stories()[story];
    page->offer({closeness * closeness_step + story_score(node, v1::STORY_ORDER_EVIDENCE), node.items.front()});
  };
  const auto offer_all = [&](std::span<const ItemId> ids, uint64_t closeness) {
    for (const ItemId& id : ids) {
      if (const uint32_t item = graph.find_item(id); item != no_number) offer(graph.items()[item].story, closeness);
    }
  };
  offer(story_named_by(graph, request.query()), 2);
  offer_all(matches->in_title, 1);
  offer_all(matches->anywhere, 0);

  auto response = presenter->response<v1::SearchStoriesResponse>();
  for (const Ranked& story : page->finish()) *response.add_stories() = presenter->story(story.number);
  response.set_next_cursor(page->next_cursor());
  return response;
}

Result<v1::FindLinkResponse> answer(Index& index, const v1::FindLinkRequest& request) {
  const auto link = read_link(request.url());
  if (!link) return reject(Code::malformed, "the url is not an http or https link");
  const auto presenter = Presenter::of(index);
  CROSSCHECK_TRY(presenter);
  auto response = presenter->response<v1::FindLinkResponse>();
  response.set_normalised(link->normalised);
  const uint32_t story = presenter->graph().find_story(link->normalised);
  if (story == no_number) return response;
  const auto& items = presenter->graph().stories()[story].items;
  *response.mutable_story() = presenter->story(items.front());
  for (const uint32_t item : items | std::views::take(max_variants)) *response.add_items() = presenter->posting(item);
  return response;
}

}  // namespace crosscheck::node::index
