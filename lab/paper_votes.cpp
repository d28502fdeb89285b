#include "lab/paper_votes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lab/draws.h"

namespace crosscheck::lab {
namespace {

constexpr size_t latent_rank = 10;
constexpr double mean_extra_votes = 10;
// A third of a normal distribution lies within this many deviations of its mean.
constexpr double middle_third = 0.4307;

using Latent = std::array<double, latent_rank>;

double latent_product(const Latent& left, const Latent& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

std::vector<Latent> draw_latents(size_t count, Random& random) {
  std::normal_distribution<double> normal;
  std::vector<Latent> latents(count);
  for (Latent& latent : latents) std::ranges::generate(latent, [&] { return normal(random); });
  return latents;
}

// Over every voter and relation. No product exceeds that of the two lengths, which rules out nearly all of them.
double largest_product(std::span<const Latent> voters, std::vector<Latent> relations) {
  const auto length = [](const Latent& latent) { return std::sqrt(latent_product(latent, latent)); };
  std::ranges::sort(relations, std::greater(), length);
  double largest = 0;
  for (const Latent& voter : voters) {
    for (const Latent& relation : relations) {
      if (length(voter) * length(relation) <= largest) break;
      largest = std::max(largest, std::abs(latent_product(voter, relation)));
    }
  }
  return largest;
}

// Each voter once for each vote that it casts. The last takes any that are too few for a voter of their own.
std::vector<uint32_t> draw_turns(size_t votes, Random& random) {
  std::poisson_distribution<size_t> extra(mean_extra_votes);
  std::vector<uint32_t> turns;
  for (uint32_t voter = 0; turns.size() < votes; ++voter) {
    const size_t end = turns.size() + scoring::min_row_votes + extra(random);
    turns.resize(end + scoring::min_row_votes > votes ? votes : end, voter);
  }
  return turns;
}

// A voter has one vote on a relation, so one that has had its turn gives way to a later one. The busiest relations go
// first, while there are many to choose from.
std::vector<TableVote> deal_edges(const PaperGraph& graph, Random& random) {
  std::vector<uint32_t> turns = draw_turns(graph.edges, random);
  std::vector<uint32_t> last_relation(turns.back() + 1, UINT32_MAX);
  std::ranges::shuffle(turns, random);
  std::vector<TableVote> votes;
  for (uint32_t relation = 0; relation < graph.relations.size(); ++relation) {
    for (uint32_t edge = 0; edge < graph.relations[relation].edges; ++edge) {
      const std::span<uint32_t> left = std::span(turns).subspan(votes.size());
      const auto is_free = [&](uint32_t voter) { return last_relation[voter] != relation; };
      auto turn = left.begin();
      if (!is_free(*turn)) turn += static_cast<ptrdiff_t>(random() % left.size());
      turn = std::find_if(turn, left.end(), is_free);
      if (turn == left.end()) turn = std::ranges::find_if(left, is_free);
      invariant(turn != left.end(), "no relation has more edges than there are voters");
      std::swap(left.front(), *turn);
      last_relation[left.front()] = relation;
      votes.push_back({.voter = left.front(), .relation = relation});
    }
  }
  std::ranges::stable_sort(votes, {}, &TableVote::voter);
  return votes;
}

}  // namespace

Result<VoteTable> generate_paper_votes(const PaperGraph& graph, const PaperRequest& request) {
  const Amount stake = request.adversary_stake;
  if (stake < Amount::tokens(1) || stake > default_stake || stake.units % (Amount::units_per_token / 100) != 0) {
    return reject(Code::out_of_range, "adversaries cannot stake {}; give 1 to 5 tokens in steps of 0.01", stake.text());
  }
  // Not the stream that typed the graph.
  Random random(~request.seed);
  VoteTable table{.votes = deal_edges(graph, random)};
  for (const PaperGraph::Relation& relation : graph.relations) {
    table.relations.push_back(fmt::format("n{}-n{}", relation.first_item + 1, relation.second_item + 1));
  }
  std::vector<bool> is_adversary;
  for (uint32_t voter = 0; voter <= table.votes.back().voter; ++voter) {
    is_adversary.push_back(draw_share(random) < request.adversaries);
    table.voters.push_back({.id = fmt::format("v{}", voter + 1),
                            .stake = is_adversary.back() ? stake : default_stake,
                            .kind = is_adversary.back() ? "random" : "honest"});
  }

  const std::vector<Latent> voters = draw_latents(table.voters.size(), random);
  const std::vector<Latent> relations = draw_latents(table.relations.size(), random);
  const double scale =
      request.balanced ? 0.5 / (middle_third * std::sqrt(latent_rank)) : 1 / largest_product(voters, relations);
  std::normal_distribution<double> normal;
  for (TableVote& vote : table.votes) {
    const double opinion = (scale * latent_product(voters[vote.voter], relations[vote.relation])) +
                           (std::sqrt(request.noise) * normal(random));
    const int8_t at_random = draw_vote(random);
    vote.value = is_adversary[vote.voter] ? at_random : static_cast<int8_t>(std::round(std::clamp(opinion, -1.0, 1.0)));
  }
  return table;
}

}  // namespace crosscheck::lab
