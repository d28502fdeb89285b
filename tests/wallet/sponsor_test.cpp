#include <gtest/gtest.h>

#include "contracts/commitments.h"
#include "contracts/tables.h"
#include "contracts/views.h"
#include "node/export/state_scans.h"
#include "node/scores/epoch_state.h"
#include "node/sponsor/faucet.h"
#include "node/sponsor/opening_keeper.h"
#include "node/sponsor/sponsor_key.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {
namespace {

using namespace std::chrono_literals;
namespace tables = contracts::tables;

SecretKey numbered_key(int number) { return SecretKey::from_public_seed(std::to_string(number)); }

TEST(Faucet, LimitsARemoteCallerAndForgetsAfterAnHour) {
  StoredChain chain;
  const auto latest = chain.store().snapshot();
  contracts::StateDraft state(*latest);
  v1::Chain testnet = contracts::chain_of(state);
  testnet.set_chain_id("testnet-1");
  tables::chain.put(state, testnet);
  v1::Account rich;
  rich.set_balance(Amount::tokens(10'000).units);
  tables::accounts.put(state, StoredChain::funded_key().address(), rich);

  struct Mempool final : Submitter {
    void submit(std::vector<v1::Transaction> /*transactions*/, Done done) override { done({{{}, verdict}}); }
    void on_commit(CommitListener /*listener*/) override {}
    void on_drop(DropListener /*listener*/) override {}
    NodeStatus status() const override { return {}; }
    Verdict verdict;
  } mempool;
  Faucet open(StoredChain::funded_key(), mempool);
  const auto ask = [&](int number, const char* caller, std::chrono::minutes at) {
    return open.request(state, numbered_key(number).address().view(), caller, Faucet::Time() + at);
  };
  for (int number = 0; number < Faucet::grants_per_caller_hour; ++number) EXPECT_TRUE(ask(number, "one", 0min));
  EXPECT_EQ(ask(20, "one", 59min).error().code, Code::busy);
  EXPECT_EQ(ask(0, "other", 59min).error().code, Code::busy);
  EXPECT_TRUE(ask(20, "other", 59min));
  EXPECT_TRUE(ask(0, "one", 60min));

  mempool.verdict = reject(Code::busy, "the mempool is full");
  EXPECT_FALSE(ask(21, "other", 61min));
  mempool.verdict = {};
  EXPECT_TRUE(ask(21, "other", 61min)) << "a grant that was never sent counts against nobody";

  rich.set_balance((reveal_reserve + Faucet::grant * 2).units);
  tables::accounts.put(state, StoredChain::funded_key().address(), rich);
  EXPECT_TRUE(ask(30, "", 70min));
  EXPECT_TRUE(ask(31, "", 70min));
  EXPECT_FALSE(ask(32, "", 70min)) << "grants that no block holds yet would have eaten into the reserve";
}

TEST(OpeningKeeper, HoldsNoMoreThanItsLimitOrItsFunds) {
  StoredChain chain;
  const std::string chain_id = StoredChain::genesis().chain_id();
  contracts::StateDraft state(chain.store().state());
  std::vector<v1::RevealStake> openings;
  for (int number = 0; number < 3; ++number) {
    const SecretKey key = numbered_key(number);
    v1::Participant participant;
    openings.push_back(contracts::stake_opening(key, chain_id, 1, contracts::min_stake));
    participant.set_commitment(contracts::stake_commitment(chain_id, openings.back()).str());
    tables::participants.put(state, 1, key.address(), participant);
    v1::Account account;
    account.set_balance(Amount::tokens(2).units);
    tables::accounts.put(state, key.address(), account);
  }
  chain.commit({}, state.take_changes());

  EXPECT_EQ(OpeningKeeper(numbered_key(9), chain.store(), chain).hold(openings[0]).error().code, Code::unfunded);
  EXPECT_TRUE(OpeningKeeper(StoredChain::funded_key(), chain.store(), chain).hold(openings[0]));
  OpeningKeeper restarted(StoredChain::funded_key(), chain.store(), chain, 2);
  EXPECT_TRUE(restarted.hold(openings[1]));
  EXPECT_EQ(restarted.hold(openings[2]).error().code, Code::busy);
  EXPECT_TRUE(restarted.hold(openings[0]));
}

TEST(StateScans, HoldAHeightStillAndAreBoundedInNumberAndTime) {
  StoredChain chain;
  StateScans scans(chain.store());
  const StateScans::Time start;
  v1::ScanStateRequest request;
  request.set_scan(scans.open("", start).value().scan());
  request.set_prefix(Bytes{tables::items.prefix});
  const std::vector<Bytes> documents{"a document"};
  chain.commit({StoredChain::posting(documents)});
  EXPECT_EQ(scans.read(request, start).value().entries_size(), 0);

  for (size_t open = 1; open < StateScans::max_open_scans; ++open) EXPECT_TRUE(scans.open("", start));
  EXPECT_EQ(scans.open("", start + 59s).error().code, Code::busy);
  const Bytes later = scans.open("", start + 61s).value().scan();
  EXPECT_EQ(scans.read(request, start + 61s).error().code, Code::not_found);
  request.set_scan(later);
  EXPECT_EQ(scans.read(request, start + 61s).value().entries_size(), 1);
}

TEST(StateScans, StrangersCannotTakeThemAll) {
  StoredChain chain;
  StateScans scans(chain.store());
  for (const char* caller : {"one", "two", "three"}) {
    EXPECT_TRUE(scans.open(caller, {}));
    EXPECT_TRUE(scans.open(caller, {}));
    EXPECT_FALSE(scans.open(caller, {}));
  }
  EXPECT_FALSE(scans.open("four", {}));
  EXPECT_TRUE(scans.open("", {}));
}

TEST(EpochState, KeepsItsStakesOnceAPurgeHasTakenItsSnapshot) {
  StoredChain chain;
  const Address staker = numbered_key(1).address();
  const auto lock = [&](Amount stake) {
    contracts::StateDraft state(chain.store().state());
    v1::Account account;
    account.mutable_stake()->set_amount(stake.units);
    tables::accounts.put(state, staker, account);
    chain.commit({}, state.take_changes());
  };
  lock(contracts::min_stake);
  const std::weak_ptr snapshot = chain.store().snapshot();
  EpochState start(snapshot.lock());
  const Bytes beacon = tables::progress.get(start).beacon();
  lock(contracts::max_stake);

  start.release_snapshot();
  EXPECT_TRUE(snapshot.expired());
  EXPECT_EQ(tables::accounts.get(start, staker).stake().amount(), contracts::min_stake.units);
  EXPECT_EQ(tables::progress.get(start).beacon(), beacon);
  EXPECT_EQ(contracts::chain_of(start).chain_id(), StoredChain::genesis().chain_id());
}

}  // namespace
}  // namespace crosscheck::node
