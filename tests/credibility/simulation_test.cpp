#include "lab/scores/simulation.h"

#include <gtest/gtest.h>

#include "lab/scores/samples.h"
#include "lab/scores/tree_network.h"

namespace crosscheck::lab {
namespace {

Simulation simulate_made_up(SimulationRequest request) {
  Random random(5);
  return simulate_scores(make_up_scores(120, 100, random), request).value();
}

TEST(ScoreTree, AgreesWithTheCentralFormOnAnyNumberOfPeers) {
  for (const uint32_t peers : {1, 2, 7, 40, 300}) {
    EXPECT_LT(simulate_made_up({.peers = peers}).rmse_to_central, 0.001) << peers;
  }
}

TEST(ScoreTree, CountsACrowdOnFewHostsFromItsFirstEpoch) {
  Random random(6);
  credibility::ScoreMatrix matrix{2};
  while (matrix.rows.size() < 3000) matrix.rows.push_back({{0, draw_share(random)}, {1, draw_share(random)}});
  EXPECT_LT(simulate_scores(matrix, {.peers = 3}).value().rmse_to_central, 0.0001);
}

TEST(Vuze, HearsAllWhoAreOnlineAndNobodyElse) {
  const credibility::ScoreMatrix matrix{3, {{{0, 0.25}, {1, 0.5}, {2, 1}}, {{0, 1}, {1, 1}, {2, 0}}}};
  const Simulation run = simulate_scores(matrix, {.scheme = Scheme::vuze, .peers = 50, .online = 0}).value();
  EXPECT_EQ(run.results, (std::vector{0.25, 0.5, 1.0}));
  EXPECT_EQ(run.messages_max(), 0U);
}

TEST(ScoreTree, RepeatsItselfFromASeed) {
  const SimulationRequest request{.peers = 60, .loss = 0.2, .liars = 0.1};
  const Simulation first = simulate_made_up(request);
  const Simulation second = simulate_made_up(request);
  EXPECT_EQ(first.results, second.results);
  EXPECT_EQ(first.messages, second.messages);
}

TEST(ScoreTree, OutlastsLossThatBreaksGossip) {
  EXPECT_LT(simulate_made_up({.peers = 200, .loss = 0.4}).rmse_to_central, 0.01);
  EXPECT_GT(simulate_made_up({.scheme = Scheme::gossip, .peers = 200, .loss = 0.4}).rmse_to_central, 0.01);
}

TEST(ScoreTree, NeedsItsReplicasWhenHalfThePeersAreAway) {
  EXPECT_LT(simulate_made_up({.peers = 200, .online = 0.5}).rmse_to_central, 0.01);
  EXPECT_GT(simulate_made_up({.peers = 200, .online = 0.5, .replicas = 0}).rmse_to_central, 0.01);
}

TEST(ScoreTree, ExcludesForgersAndNobodyElseAndGoesRoundDroppers) {
  const Simulation run = simulate_made_up({.peers = 200, .liars = 0.1});
  EXPECT_LT(run.rmse_to_central, 0.01);
  EXPECT_GE(run.excluded_liars, 8U);
  EXPECT_LE(run.excluded_liars, 10U);
  EXPECT_EQ(run.excluded_honest, 0U);
}

TEST(ScoreTree, NeedsHalfTheRoundsOfGossip) {
  const Simulation gossip = simulate_made_up({.scheme = Scheme::gossip, .peers = 500});
  EXPECT_LE(gossip.rmse_to_central, 0.002);
  EXPECT_LE(2 * simulate_made_up({.peers = 500}).rounds, gossip.rounds);
}

/// Sent and received by the busiest peer in one epoch, about the first item or the network's means that it needs.
uint32_t most_messages_on_first_item(const credibility::ScoreMatrix& matrix) {
  const size_t peers = matrix.rows.size();
  const auto id_of = [](uint32_t item) { return ItemId{Hasher().add_integer(item).finish().bytes}; };
  const auto is_about = [first = id_of(0)](const v1::ScorePlace& place) {
    return place.tree() == first.view() || place.tree() == credibility::network_tree.view();
  };
  TreeNetwork network(peers, 0, 1);
  std::vector<uint32_t> messages(peers);
  for (size_t peer = 0; peer < peers; ++peer) {
    credibility::Scores scores;
    for (const auto& [item, value] : matrix.rows[peer]) scores[id_of(item)] = credibility::to_millionths(value);
    network[peer].host.lists().restore(credibility::sign_list(scores, 1, network[peer].notary));
    network[peer].on_send = network[peer].on_receive = [&, peer](const auto& /*other*/, v1::ScoreBatch& batch) {
      using std::ranges::any_of;
      messages[peer] += any_of(batch.deliveries(), is_about, &v1::ScoreDelivery::sender) ||
                        any_of(batch.outcomes(), is_about, &v1::ScoreOutcome::receiver) ||
                        any_of(batch.receipts(), is_about) ||
                        any_of(batch.inquiries(), is_about, &v1::ScoreInquiry::subject) || !batch.disclosures().empty();
    };
  }
  network.begin_epoch();
  network.run_to(TreeNetwork::schedule.epoch_steps());
  EXPECT_EQ(network.look_up(std::array{id_of(0)}).at(0).value().scorers, peers);
  return std::ranges::max(messages);
}

TEST(ScoreTree, SparesTheBusiestPeerNineTenthsOfVuzesMessagesOnAnItemThatAllScore) {
  Random random(6);
  const credibility::ScoreMatrix matrix = make_up_popular_item(2000, random);
  const uint32_t tree = most_messages_on_first_item(matrix);
  const uint32_t vuze = simulate_scores(matrix, {.scheme = Scheme::vuze, .peers = 2000}).value().messages_max();
  fmt::print("the busiest peer handles {} messages, and Vuze's {}\n", tree, vuze);
  EXPECT_LE(10 * tree, vuze);
}

}  // namespace
}  // namespace crosscheck::lab
