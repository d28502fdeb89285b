#pragma once

#include "credibility/directory.h"
#include "credibility/score_finder.h"
#include "lab/draws.h"

/// Schemes by which peers work out credibility, on a made-up network. A message takes one round, and all that one peer
/// has for another in a round is one message. Annotator N sits at peer N, counting round again if there are too few.
/// Finding peers is counted for no scheme, and each is charged only for the rounds in which it sends something.
namespace crosscheck::lab {

enum class Scheme : uint8_t { tree, gossip, vuze };

inline constexpr uint32_t max_simulated_peers = 20'000;

struct SimulationRequest {
  Scheme scheme = Scheme::tree;
  uint32_t peers = 100;
  // Shares, from 0 to 1.
  double loss = 0;
  double online = 1;
  double liars = 0;
  uint32_t replicas = credibility::default_list_copies;
  uint64_t seed = 1;
};

struct Simulation {
  /// By item. One that the network has no result for keeps the mean of all scores.
  std::vector<double> results;
  double rmse_to_central = 0;
  uint32_t rounds = 0;
  /// Sent and received, by peer.
  std::vector<uint32_t> messages;
  uint32_t epochs = 1;
  uint32_t excluded_liars = 0;
  uint32_t excluded_honest = 0;

  double messages_mean() const;
  uint32_t messages_max() const { return std::ranges::max(messages); }
};

Result<Simulation> simulate_scores(const credibility::ScoreMatrix& matrix, const SimulationRequest& request);

/// What the schemes start from.
struct ScoreWorld {
  enum class Conduct : uint8_t { honest, forges, drops };

  const credibility::ScoreMatrix* matrix = nullptr;
  SimulationRequest request;
  credibility::Credibilities central;
  double mean_score = 0;
  /// Both by peer. Peer 0 is online and honest.
  std::vector<bool> is_online;
  std::vector<Conduct> conduct;
  Random random;
  Simulation outcome;

  size_t peer_of(size_t annotator) const { return annotator % request.peers; }
  std::vector<size_t> online_peers() const;
  /// Counts a message, and says whether it arrives.
  bool send(size_t from, size_t to);
  double rmse_to_central() const;
};

Verdict simulate_tree(ScoreWorld& world);
void simulate_gossip(ScoreWorld& world);
void simulate_vuze(ScoreWorld& world);

}  // namespace crosscheck::lab
