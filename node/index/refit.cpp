#include "node/index/refit.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "contracts/commitments.h"
#include "contracts/tables.h"

namespace crosscheck::node::index {
namespace {

std::vector<Amount> locked_stakes(const Snapshot& state, const VoteCopy& copy, std::span<const uint32_t> voters) {
  std::vector<Amount> stakes;
  stakes.reserve(voters.size());
  for (const uint32_t voter : voters) {
    const Amount locked{contracts::tables::accounts.get(state, copy.voters[voter]).stake().amount()};
    // Less than a cycle would take is no stake: dust must not buy a row.
    stakes.push_back(locked < contracts::min_stake ? Amount{} : std::min(locked, contracts::max_stake));
  }
  // Until the first reveal nobody has locked anything. All count alike then in any case, so they may as well be graded.
  if (std::ranges::all_of(stakes, [](Amount stake) { return stake == Amount{}; })) {
    std::ranges::fill(stakes, contracts::min_stake);
  }
  return stakes;
}

}  // namespace

VoteCopy copy_votes(const Graph& graph, Height height, uint32_t max_votes) {
  VoteCopy copy{.height = height, .first_relation = static_cast<uint32_t>(graph.relations().size())};
  size_t votes = 0;
  while (copy.first_relation > 0 && copy.relations < max_votes / 4 &&
         votes + graph.relations()[copy.first_relation - 1].votes.size() <= max_votes) {
    votes += graph.relations()[--copy.first_relation].votes.size();
    ++copy.relations;
  }
  copy.votes.reserve(votes);
  for (const VoterNode& voter : graph.voters()) {
    for (const ListedVote vote : std::views::reverse(voter.votes)) {
      if (vote.column() < copy.first_relation) continue;
      copy.votes.push_back(ListedVote::of(vote.column() - copy.first_relation, vote.value()));
    }
    copy.voters.push_back(voter.address);
    copy.starts.push_back(copy.votes.size());
  }
  return copy;
}

Result<ProvisionalModel> fit_model(const VoteCopy& copy, const Store& store, const std::stop_token& stop) {
  // The graph numbers voters as it meets them. In order of address, every node deals the same folds.
  std::vector<uint32_t> order(copy.voters.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t voter) -> const Address& { return copy.voters[voter]; });

  std::vector<solver::Vote> votes;
  votes.reserve(copy.votes.size());
  for (uint32_t place = 0; place < order.size(); ++place) {
    for (size_t vote = copy.starts[order[place]]; vote < copy.starts[order[place] + 1]; ++vote) {
      votes.push_back({place, copy.votes[vote].column(), static_cast<int8_t>(copy.votes[vote].value())});
    }
  }
  const solver::Poll poll{locked_stakes(*store.snapshot(), copy, order), copy.relations, votes};
  auto assessment = solver::assess(poll, {.threads = 1, .stop = stop});
  CROSSCHECK_TRY(assessment);

  ProvisionalModel model{.height = copy.height, .viewpoints = std::move(assessment->viewpoints)};
  model.voters.resize(order.size());
  for (uint32_t place = 0; place < order.size(); ++place) {
    model.voters[order[place]] = assessment->voters[place];
    if (assessment->voters[place].in_matrix) model.mapped_voters.push_back(order[place]);
  }
  model.leans.resize(copy.first_relation);
  for (const solver::AssessedRelation& relation : assessment->relations) model.leans.push_back(relation.lean);
  return model;
}

}  // namespace crosscheck::node::index
