#include "lab/scores/simulation.h"

#include <numeric>

namespace crosscheck::lab {
namespace {

/// That share of the peers, never peer 0.
std::vector<size_t> draw_peers(ScoreWorld& world, double share) {
  std::vector<size_t> peers(world.request.peers - 1);
  std::iota(peers.begin(), peers.end(), 1);
  std::ranges::shuffle(peers, world.random);
  peers.resize(std::min<size_t>(peers.size(), std::lround(share * world.request.peers)));
  return peers;
}

}  // namespace

double Simulation::messages_mean() const {
  return std::accumulate(messages.begin(), messages.end(), 0.0) / static_cast<double>(messages.size());
}

std::vector<size_t> ScoreWorld::online_peers() const {
  std::vector<size_t> peers;
  for (size_t peer = 0; peer < is_online.size(); ++peer) {
    if (is_online[peer]) peers.push_back(peer);
  }
  return peers;
}

bool ScoreWorld::send(size_t from, size_t to) {
  if (from == to) return true;
  ++outcome.messages[from];
  if (!is_online[to] || (request.loss > 0 && draw_share(random) < request.loss)) return false;
  ++outcome.messages[to];
  return true;
}

double ScoreWorld::rmse_to_central() const {
  double squares = 0;
  for (size_t item = 0; item < central.results.size(); ++item) {
    if (central.counted[item] > 0) squares += std::pow(outcome.results[item] - central.results[item], 2);
  }
  const auto scored = std::ranges::count_if(central.counted, [](uint32_t count) { return count > 0; });
  return scored == 0 ? 0 : std::sqrt(squares / static_cast<double>(scored));
}

Result<Simulation> simulate_scores(const credibility::ScoreMatrix& matrix, const SimulationRequest& request) {
  if (request.liars > 0 && request.scheme != Scheme::tree) {
    return reject(Code::not_allowed, "only the tree has a defence against liars, so only it is simulated with them");
  }
  ScoreWorld world{.matrix = &matrix,
                   .request = request,
                   .central = credibility::find_scores(matrix, {}),
                   .is_online = std::vector(request.peers, true),
                   .conduct = std::vector(request.peers, ScoreWorld::Conduct::honest),
                   .random = Random(request.seed)};
  double scores = 0;
  for (const auto& row : matrix.rows) {
    world.mean_score += credibility::total_of(row);
    scores += static_cast<double>(row.size());
  }
  world.mean_score /= std::max(scores, 1.0);
  world.outcome.results.assign(matrix.items, world.mean_score);
  world.outcome.messages.resize(request.peers);
  for (const size_t peer : draw_peers(world, 1 - request.online)) world.is_online[peer] = false;
  bool forges = false;
  for (const size_t peer : draw_peers(world, request.liars)) {
    forges = !forges;
    world.conduct[peer] = forges ? ScoreWorld::Conduct::forges : ScoreWorld::Conduct::drops;
  }

  if (request.scheme == Scheme::tree) {
    CROSSCHECK_TRY(simulate_tree(world));
  }
  if (request.scheme == Scheme::gossip) simulate_gossip(world);
  if (request.scheme == Scheme::vuze) simulate_vuze(world);
  world.outcome.rmse_to_central = world.rmse_to_central();
  return std::move(world.outcome);
}

}  // namespace crosscheck::lab
