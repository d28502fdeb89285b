#include "consensus/round_machine.h"

#include <gtest/gtest.h>

#include <gmock/gmock.h>

#include "consensus/timeouts.h"
#include "tests/consensus/committee.h"

namespace crosscheck::consensus {
namespace {

using ::testing::Contains;
using ::testing::Not;

const Hash block_a = block_named("a");
const Hash block_b = block_named("b");
constexpr Value nil = std::nullopt;

/// One of four equal producers. What it signs comes back to it, as on a node.
class Rounds : public ::testing::Test {
 protected:
  /// By default the machine's first turn to propose is round 3.
  void start(Round own_round = 3, const std::optional<Standing>& standing = std::nullopt) {
    self = proposer(own_round);
    for (Round round = 0; round < own_round; ++round) ASSERT_NE(proposer(round), self);
    machine.emplace(height, committee.set, self);
    run(machine->start(standing));
  }

  ProducerIndex proposer(Round round) const { return committee.set.proposer(height, round); }
  ProducerIndex other(unsigned number) const { return (self + 1 + number) % 4; }

  void run(const std::vector<Effect>& effects) {
    for (const Effect& effect : effects) {
      if (const auto* timer = std::get_if<StartTimer>(&effect)) timers.push_back(*timer);
      if (const auto* build = std::get_if<BuildBlock>(&effect)) builds.push_back(build->round);
      if (const auto* decide = std::get_if<Decide>(&effect)) decisions.push_back(decide->certificate);
      if (const auto* accuse = std::get_if<Accuse>(&effect)) accusations.push_back(accuse->equivocation);
      if (const auto* sign = std::get_if<Sign>(&effect)) {
        signed_statements.push_back(sign->statement);
        see(self, sign->statement);
      }
    }
  }

  void feed(const Event& event) { run(machine->handle(event)); }
  void see(ProducerIndex from, const Statement& statement) { feed(StatementSeen{committee.sign(from, statement)}); }

  void propose(Round round, const Hash& block, std::optional<Round> valid_round = std::nullopt) {
    see(proposer(round), {height, round, Step::propose, block, valid_round});
    feed(BlockChecked{block, proposer(valid_round.value_or(round))});
  }
  void others_vote(Round round, Step step, const std::vector<Value>& values) {
    for (unsigned number = 0; number < values.size(); ++number) see(other(number), vote(round, step, values[number]));
  }
  void lock_on_a_then_reach(Round round) {
    propose(0, block_a);
    others_vote(0, Step::prevote, {block_a, block_a});
    ASSERT_EQ(last(), vote(0, Step::precommit, block_a));
    for (Round ended = 0; ended < round; ++ended) feed(TimerFired{ended, Step::precommit});
    ASSERT_EQ(machine->round(), round);
  }

  Statement vote(Round round, Step step, const Value& value) const { return {height, round, step, value}; }
  Statement last() const { return signed_statements.empty() ? Statement{} : signed_statements.back(); }

  Committee committee;
  /// Rounds 0 to 3 have four different proposers here.
  Height height{3};
  ProducerIndex self = 0;
  std::optional<RoundMachine> machine;
  std::vector<Statement> signed_statements;
  std::vector<StartTimer> timers;
  std::vector<Round> builds;
  std::vector<v1::Certificate> decisions;
  std::vector<Equivocation> accusations;
};

TEST_F(Rounds, DecidesInRoundZeroWithACertificateThatVerifies) {
  start();
  propose(0, block_a);
  EXPECT_EQ(last(), vote(0, Step::prevote, block_a));
  others_vote(0, Step::prevote, {block_a});
  EXPECT_EQ(machine->step(), Step::prevote);
  others_vote(0, Step::prevote, {block_a, block_a});
  EXPECT_EQ(last(), vote(0, Step::precommit, block_a));
  others_vote(0, Step::precommit, {block_a});
  EXPECT_TRUE(decisions.empty());
  others_vote(0, Step::precommit, {block_a, block_a, block_a});
  ASSERT_EQ(decisions.size(), 1);
  EXPECT_TRUE(verify_certificate(test_chain, committee.set, height, block_a, decisions.front()));
}

TEST_F(Rounds, AProposerBuildsProposesAndPrevotes) {
  start(0);
  ASSERT_EQ(builds, std::vector<Round>{0});
  feed(BlockChecked{block_a, self});
  feed(BlockBuilt{0, block_a});
  EXPECT_EQ(signed_statements, (std::vector{vote(0, Step::propose, block_a), vote(0, Step::prevote, block_a)}));
}

TEST_F(Rounds, ABlockBuiltTooLateIsNotProposed) {
  start(0);
  feed(TimerFired{0, Step::propose});
  feed(BlockBuilt{0, block_a});
  EXPECT_EQ(signed_statements, std::vector{vote(0, Step::prevote, nil)});
}

TEST_F(Rounds, PrevotesNilForAnInvalidBlockAndNeverDecidesIt) {
  start();
  see(proposer(0), vote(0, Step::propose, block_a));
  feed(BlockChecked{block_a, std::nullopt});
  EXPECT_EQ(last(), vote(0, Step::prevote, nil));
  others_vote(0, Step::prevote, {block_a, block_a, block_a});
  others_vote(0, Step::precommit, {block_a, block_a, block_a});
  EXPECT_EQ(machine->step(), Step::prevote);
  EXPECT_TRUE(decisions.empty());
}

TEST_F(Rounds, PrevotesNilForAFreshBlockThatAnotherBuilt) {
  start();
  see(proposer(0), vote(0, Step::propose, block_a));
  feed(BlockChecked{block_a, proposer(1)});
  EXPECT_EQ(last(), vote(0, Step::prevote, nil));
}

TEST_F(Rounds, AnEarlyBlockWaitsForItsDate) {
  start();
  see(proposer(0), vote(0, Step::propose, block_a));
  feed(BlockChecked{block_a, proposer(0), true});
  EXPECT_TRUE(signed_statements.empty());
  feed(BlockChecked{block_a, proposer(0), false});
  EXPECT_EQ(last(), vote(0, Step::prevote, block_a));
}

TEST_F(Rounds, ASlowClockStillPrecommitsWhatAQuorumPrevoted) {
  start();
  see(proposer(0), vote(0, Step::propose, block_a));
  feed(BlockChecked{block_a, proposer(0), true});
  others_vote(0, Step::prevote, {block_a, block_a, block_a});
  feed(TimerFired{0, Step::propose});
  EXPECT_EQ(signed_statements, (std::vector{vote(0, Step::prevote, nil), vote(0, Step::precommit, block_a)}));
}

TEST_F(Rounds, SplitVotesTimeOutStepByStep) {
  start();
  EXPECT_THAT(timers, Contains(StartTimer{0, Step::propose}));
  feed(TimerFired{0, Step::propose});
  others_vote(0, Step::prevote, {block_a});
  EXPECT_THAT(timers, Not(Contains(StartTimer{0, Step::prevote})));
  others_vote(0, Step::prevote, {block_a, nil, block_b});
  EXPECT_THAT(timers, Contains(StartTimer{0, Step::prevote}).Times(1));
  feed(TimerFired{0, Step::prevote});
  EXPECT_EQ(last(), vote(0, Step::precommit, nil));
  others_vote(0, Step::precommit, {block_a, nil});
  EXPECT_THAT(timers, Contains(StartTimer{0, Step::precommit}).Times(1));
  EXPECT_EQ(machine->round(), 0);
  feed(TimerFired{0, Step::precommit});
  EXPECT_EQ(machine->round(), 1);
}

TEST_F(Rounds, QuorumsForNilEndTheRoundWithoutWaiting) {
  start();
  feed(TimerFired{0, Step::propose});
  others_vote(0, Step::prevote, {nil, nil});
  EXPECT_EQ(last(), vote(0, Step::precommit, nil));
  others_vote(0, Step::precommit, {nil, nil});
  EXPECT_EQ(machine->round(), 1);
}

TEST_F(Rounds, StaleTimersDoNothing) {
  start();
  propose(0, block_a);
  feed(TimerFired{0, Step::propose});
  feed(TimerFired{0, Step::precommit});
  feed(TimerFired{0, Step::precommit});
  feed(TimerFired{0, Step::propose});
  EXPECT_EQ(machine->round(), 1);
  EXPECT_EQ(signed_statements, std::vector{vote(0, Step::prevote, block_a)});
}

TEST_F(Rounds, ALockRefusesAFreshBlockAndAcceptsItsOwn) {
  start();
  lock_on_a_then_reach(1);
  propose(1, block_b);
  EXPECT_EQ(last(), vote(1, Step::prevote, nil));
  feed(TimerFired{1, Step::precommit});
  propose(2, block_a, 0);
  EXPECT_EQ(last(), vote(2, Step::prevote, block_a));
}

TEST_F(Rounds, ALockYieldsOnlyOnceALaterQuorumIsSeen) {
  start();
  lock_on_a_then_reach(2);
  propose(2, block_b, 1);
  others_vote(1, Step::prevote, {block_b, block_b});
  EXPECT_EQ(machine->step(), Step::propose);
  others_vote(1, Step::prevote, {block_b, block_b, block_b});
  EXPECT_EQ(last(), vote(2, Step::prevote, block_b));
}

TEST_F(Rounds, ALockDoesNotYieldToAnEarlierQuorum) {
  start();
  feed(TimerFired{0, Step::precommit});
  propose(1, block_a);
  others_vote(1, Step::prevote, {block_a, block_a});
  feed(TimerFired{1, Step::precommit});
  others_vote(0, Step::prevote, {block_b, block_b, block_b});
  propose(2, block_b, 0);
  EXPECT_EQ(last(), vote(2, Step::prevote, nil));
}

TEST_F(Rounds, AProposerRepeatsTheLatestBlockThatHadAQuorum) {
  start();
  lock_on_a_then_reach(2);
  feed(BlockChecked{block_b, proposer(1)});
  others_vote(1, Step::prevote, {block_b, block_b, block_b});
  feed(TimerFired{2, Step::precommit});
  EXPECT_THAT(signed_statements, Contains(Statement{height, 3, Step::propose, block_b, 1}));
  EXPECT_TRUE(builds.empty());
}

TEST_F(Rounds, DecidesOnAnEarlierRoundOnceTheBlockComes) {
  start();
  others_vote(0, Step::precommit, {block_a, block_a, block_a});
  feed(TimerFired{0, Step::precommit});
  EXPECT_TRUE(decisions.empty());
  propose(0, block_a);
  ASSERT_EQ(decisions.size(), 1);
  EXPECT_EQ(decisions.front().round(), 0);
}

TEST_F(Rounds, SkipsOnlyAsFarAsOverAThirdHasGone) {
  start();
  see(other(0), vote(900, Step::prevote, nil));
  EXPECT_EQ(machine->round(), 0);
  see(other(1), vote(5, Step::prevote, nil));
  EXPECT_EQ(machine->round(), 5);
  EXPECT_EQ(machine->tally().power(5, Step::prevote), 1);
}

TEST_F(Rounds, ALiarCannotFillTheTallyWithRoundsOrValues) {
  start();
  for (Round round = 0; round < 200; ++round) {
    see(other(0), vote(round, Step::prevote, block_a));
    see(other(0), vote(0, Step::prevote, block_named(std::to_string(round))));
  }
  EXPECT_EQ(machine->tally().statements().size(), 2);
  ASSERT_EQ(accusations.size(), 1);
  EXPECT_EQ(accusations.front().first.statement, vote(0, Step::prevote, block_a));
  EXPECT_EQ(accusations.front().second.producer, other(0));
}

TEST_F(Rounds, SeesAQuorumThatAnEquivocatorCompleted) {
  start();
  propose(0, block_a);
  others_vote(0, Step::prevote, {block_b, block_a});
  EXPECT_EQ(machine->step(), Step::prevote);
  see(other(0), vote(0, Step::prevote, block_a));
  see(other(0), vote(0, Step::prevote, block_a));
  EXPECT_EQ(last(), vote(0, Step::precommit, block_a));
  EXPECT_EQ(machine->tally().power(0, Step::prevote), 3);
  EXPECT_EQ(machine->tally().power_for(0, Step::prevote, block_a), 3);
}

TEST_F(Rounds, ARestartRepeatsTheLastStatementAndKeepsTheLock) {
  start(3, Standing{vote(1, Step::precommit, nil), vote(0, Step::precommit, block_a)});
  EXPECT_EQ(signed_statements, std::vector{vote(1, Step::precommit, nil)});
  feed(TimerFired{1, Step::precommit});
  propose(2, block_b);
  EXPECT_EQ(last(), vote(2, Step::prevote, nil));
}

TEST(Tallies, CountPowerAndNotHeads) {
  const Committee committee({1, 1, 1, 7});
  Tally tally(committee.set);
  for (const ProducerIndex small : {0, 1, 2})
    tally.add(committee.sign(small, {test_height, 0, Step::prevote, block_a}));
  EXPECT_EQ(tally.quorum_block(0, Step::prevote), nil);
  tally.add(committee.sign(3, {test_height, 0, Step::prevote, block_b}));
  EXPECT_EQ(tally.quorum_block(0, Step::prevote), block_b);
}

TEST(Timeouts, GrowWithTheIntervalAndTheRound) {
  using namespace std::chrono_literals;
  EXPECT_EQ(timeout(100ms, 0, Step::propose, false), 700ms);
  EXPECT_EQ(timeout(1000ms, 2, Step::propose, false), 5000ms);
  EXPECT_EQ(timeout(100ms, 0, Step::propose, true), 50ms);
  EXPECT_EQ(timeout(100ms, 4, Step::propose, true), 1450ms);
  EXPECT_EQ(timeout(100ms, 1, Step::precommit, true), 225ms);
}

}  // namespace
}  // namespace crosscheck::consensus
