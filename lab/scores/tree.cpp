#include "lab/scores/liars.h"
#include "lab/scores/simulation.h"

namespace crosscheck::lab {
namespace {

/// Proofs exclude their liars from the next epoch on.
constexpr uint32_t epochs_with_liars = 3;

/// Every peer is online for this, and the rest of the epoch is skipped.
Verdict hand_out_lists(const ScoreWorld& world, std::span<const ItemId> items, TreeNetwork& network) {
  network.begin_epoch();
  const auto& rows = world.matrix->rows;
  for (size_t annotator = 0; annotator < rows.size(); ++annotator) {
    if (rows[annotator].size() > credibility::max_list_scores) {
      return reject(Code::oversized,
                    "one annotator has {} scores, and the tree takes at most {} of each; leave some out",
                    rows[annotator].size(), credibility::max_list_scores);
    }
    credibility::Scores scores;
    for (const auto& [item, value] : rows[annotator]) scores[items[item]] = credibility::to_millionths(value);
    const v1::ScoreList list = credibility::sign_list(scores, 1, PaperNotary(annotator));
    CROSSCHECK_TRY(network[world.peer_of(annotator)].host.lists().submit(list));
  }
  network.run_to(TreeNetwork::schedule.first_pass_step());
  return {};
}

}  // namespace

Verdict simulate_tree(ScoreWorld& world) {
  const SimulationRequest& request = world.request;
  Simulation& outcome = world.outcome;
  std::vector<ItemId> items;
  items.reserve(world.matrix->items);
  for (uint32_t item = 0; item < world.matrix->items; ++item)
    items.push_back({Hasher().add_integer(item).finish().bytes});

  TreeNetwork network(request.peers, request.replicas, request.seed);
  network.carrier = [&](size_t from, size_t to) { return world.send(from, to); };
  const std::vector<bool> is_online = std::exchange(world.is_online, std::vector(request.peers, true));
  CROSSCHECK_TRY(hand_out_lists(world, items, network));
  const std::vector<uint32_t> for_lists = outcome.messages;
  world.is_online = is_online;
  for (size_t peer = 0; peer < request.peers; ++peer) {
    network[peer].is_online = is_online[peer];
    if (world.conduct[peer] == ScoreWorld::Conduct::forges) make_forger(network[peer]);
    if (world.conduct[peer] == ScoreWorld::Conduct::drops) make_dropper(network[peer]);
  }

  outcome.epochs = request.liars > 0 ? epochs_with_liars : 1;
  for (uint32_t epoch = 0; epoch < outcome.epochs; ++epoch) {
    outcome.messages = for_lists;
    network.begin_epoch();
    outcome.rounds = network.run_to(TreeNetwork::schedule.epoch_steps());
  }
  const auto found = network.look_up(items);
  for (size_t item = 0; item < items.size(); ++item) {
    if (found[item] && found[item]->scorers > 0) outcome.results[item] = found[item]->value;
  }
  for (size_t peer = 0; peer < request.peers; ++peer) {
    const bool is_honest = world.conduct[peer] == ScoreWorld::Conduct::honest;
    if (network.is_excluded(peer)) ++(is_honest ? outcome.excluded_honest : outcome.excluded_liars);
  }
  return {};
}

}  // namespace crosscheck::lab
