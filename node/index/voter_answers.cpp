#include <ranges>

#include "contracts/tables.h"
#include "node/index/answers.h"
#include "node/index/presenter.h"

namespace crosscheck::node::index {
namespace {

constexpr uint32_t max_cycle_results = 100;
constexpr uint32_t max_divisive_pairs = 10;

float on_map(float coordinate) { return std::clamp(coordinate, -1.0F, 1.0F); }

std::optional<v1::VoterPoint> point_of(const ProvisionalModel& model, uint32_t number) {
  if (number >= model.voters.size() || !model.voters[number].in_matrix) return std::nullopt;
  const solver::AssessedVoter& voter = model.voters[number];
  v1::VoterPoint point;
  point.set_x(on_map(voter.place.x));
  point.set_y(on_map(voter.place.y));
  if (voter.viewpoint != solver::no_viewpoint) point.set_viewpoint(voter.viewpoint);
  point.set_grade(static_cast<float>(voter.marks.grade) / scoring::full_grade);
  return point;
}

/// The state has the rows of cycles that it has not cleared, and the activity log those that were paid.
Verdict add_cycle_results(Index& index, const Address& account, v1::GetVoterResponse& response) {
  namespace tables = contracts::tables;
  auto rows = index.archive().with_activity([&](ActivityLog& log) { return log.results(account, max_cycle_results); });
  CROSSCHECK_TRY(rows);
  const auto state = index.store().snapshot();
  const v1::Progress progress = tables::progress.get(*state);
  std::set uncleared(progress.running_cycles().begin(), progress.running_cycles().end());
  uncleared.insert(progress.ended_cycles().begin(), progress.ended_cycles().end());
  for (const uint64_t cycle : uncleared | std::views::reverse | std::views::take(max_cycle_results)) {
    const v1::Participant participant = tables::participants.get(*state, cycle, account);
    if (!participant.has_row()) continue;
    if (auto row = tables::rows.find(*state, cycle, participant.row())) (*rows)[cycle] = std::move(*row);
  }
  for (const auto& [cycle, row] : *rows | std::views::reverse | std::views::take(max_cycle_results)) {
    v1::CycleResult& result = *response.add_cycles();
    result.set_cycle(cycle);
    result.set_stage(tables::cycles.get(*state, cycle).stage());
    *result.mutable_row() = row;
  }
  return {};
}

/// A cursor is how many of the voter's votes are left to list.
void add_own_votes(const Presenter& presenter, uint64_t cursor, uint32_t limit, v1::GetVoterResponse& response) {
  const auto& votes = presenter.graph().voters()[presenter.viewer()].votes;
  response.set_total_votes(votes.size());
  for (size_t left = cursor == 0 ? votes.size() : std::min<size_t>(cursor, votes.size()); left > 0; --left) {
    const uint32_t relation = votes[left - 1].column();
    if (!presenter.graph().relations()[relation].shown) continue;
    if (std::cmp_equal(response.votes_size(), limit)) return response.set_next_cursor(std::to_string(left));
    *response.add_votes() = presenter.pair(relation);
  }
}

}  // namespace

Result<v1::ListOpenPairsResponse> answer(Index& index, const v1::ListOpenPairsRequest& request) {
  auto page = RankedPage::of(request.limit(), request.cursor());
  CROSSCHECK_TRY(page);
  const auto presenter = Presenter::of(index, request.account());
  CROSSCHECK_TRY(presenter);
  const Graph& graph = presenter->graph();

  std::vector<bool> has_voted(graph.relations().size());
  if (presenter->viewer() != no_number) {
    for (const ListedVote vote : graph.voters()[presenter->viewer()].votes) has_voted[vote.column()] = true;
  }
  constexpr uint64_t this_cycle = uint64_t{1} << 32U;
  for (size_t number = graph.relations().size(); number-- > 0;) {
    const RelationNode& relation = graph.relations()[number];
    const bool is_current = relation.cycle == presenter->voting_cycle();
    if (!relation.shown || has_voted[number] || !(is_current || request.include_earlier())) continue;
    page->offer({(is_current ? this_cycle : 0) + relation.votes.size(), number});
  }

  auto response = presenter->response<v1::ListOpenPairsResponse>();
  for (const Ranked& entry : page->finish()) {
    const RelationNode& relation = graph.relations()[entry.number];
    const auto [first, second] = std::ranges::minmax(relation.items);
    v1::OpenPair& pair = *response.add_pairs();
    *pair.mutable_item_a() = presenter->posting(first, Presenter::Detail::with_summary);
    *pair.mutable_item_b() = presenter->posting(second, Presenter::Detail::with_summary);
    pair.set_votes(relation.votes.size());
    pair.set_voted_this_cycle(entry.score >= this_cycle);
  }
  response.set_next_cursor(page->next_cursor());
  response.set_total(page->total());
  response.set_cycle(presenter->voting_cycle());
  return response;
}

Result<v1::GetVoterResponse> answer(Index& index, const v1::GetVoterRequest& request) {
  const auto account = parse_account(request.account(), "the account");
  CROSSCHECK_TRY(account);
  const auto cursor = parse_position(request.cursor());
  CROSSCHECK_TRY(cursor);
  v1::GetVoterResponse response;
  CROSSCHECK_TRY(add_cycle_results(index, *account, response));

  const auto presenter = Presenter::of(index, request.account());
  CROSSCHECK_TRY(presenter);
  response.MergeFrom(presenter->response<v1::GetVoterResponse>());
  response.set_stake(contracts::tables::accounts.get(presenter->state(), *account).stake().amount());
  if (presenter->viewer() == no_number) return response;
  if (const auto point = point_of(presenter->graph().model(), presenter->viewer())) *response.mutable_point() = *point;
  add_own_votes(*presenter, *cursor, page_limit(request.limit()), response);
  return response;
}

Result<v1::GetViewpointMapResponse> answer(Index& index, const v1::GetViewpointMapRequest& request) {
  const auto presenter = Presenter::of(index, request.viewer());
  CROSSCHECK_TRY(presenter);
  const Graph& graph = presenter->graph();
  const ProvisionalModel& model = graph.model();

  auto response = presenter->response<v1::GetViewpointMapResponse>();
  for (const solver::Viewpoint& viewpoint : model.viewpoints) {
    v1::ViewpointGroup& group = *response.add_viewpoints();
    group.set_voters(viewpoint.voters);
    group.set_x(on_map(viewpoint.centre.x));
    group.set_y(on_map(viewpoint.centre.y));
  }
  const size_t voters = model.mapped_voters.size();
  const size_t points = std::min<size_t>(bounded(request.limit(), 500, 2000), voters);
  for (size_t point = 0; point < points; ++point) {
    *response.add_points() = *point_of(model, model.mapped_voters[point * voters / points]);
  }
  response.set_voters(voters);
  if (const auto point = point_of(model, presenter->viewer())) *response.mutable_own_point() = *point;

  RankedPage divisive(max_divisive_pairs, std::nullopt);
  for (size_t number = graph.relations().size(); number-- > 0;) {
    const RelationNode& relation = graph.relations()[number];
    if (!relation.shown || relation.ruling.finding.verdict != solver::RelationVerdict::contested) continue;
    const auto& votes = relation.ruling.votes;
    divisive.offer({votes.total() - std::max({votes.supports, votes.neutral, votes.opposes}), number});
  }
  for (const Ranked& relation : divisive.finish()) *response.add_divisive() = presenter->pair(relation.number);
  return response;
}

}  // namespace crosscheck::node::index
