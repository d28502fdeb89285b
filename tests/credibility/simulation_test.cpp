#include "lab/scores/simulation.h"

#include <gtest/gtest.h>

#include "lab/scores/samples.h"

namespace crosscheck::lab {
namespace {

Simulation simulate_made_up(SimulationRequest request) {
  Random random(5);
  return simulate_scores(make_up_scores(150, 150, random), request).value();
}

TEST(ScoreTree, AgreesWithTheCentralFormOnAnyNumberOfPeers) {
  for (const uint32_t peers : {1, 2, 7, 40, 300}) {
    EXPECT_LT(simulate_made_up({.peers = peers}).rmse_to_central, 0.001) << peers;
  }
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

TEST(ScoreTree, SparesTheBusiestPeerNineTenthsOfVuzesMessagesOnAnItemThatAllScore) {
  Random random(6);
  const credibility::ScoreMatrix matrix = make_up_popular_item(2000, random);
  const Simulation tree = simulate_scores(matrix, {.peers = 2000}).value();
  const Simulation vuze = simulate_scores(matrix, {.scheme = Scheme::vuze, .peers = 2000}).value();
  EXPECT_LT(tree.rmse_to_central, 0.002);
  EXPECT_LE(10 * tree.messages_max(), vuze.messages_max());
}

}  // namespace
}  // namespace crosscheck::lab
