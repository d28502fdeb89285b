#include "tests/workers/town.h"

namespace crosscheck::testing {
namespace {

using cli::Cheat;

std::string cheater_of(Cheat cheat) {
  return cheat == Cheat::false_claim ? voter_name(constant_voter) : std::string(cli::name_of(cheat));
}

std::unique_ptr<Town> town_with(const std::vector<Cheat>& cheats, v1::Scoring rule = v1::SCORING_HELD_OUT) {
  CourtPlan plan = Town::plan();
  plan.parameters.set_scoring(rule);
  plan.parameters.set_full_consistency(UINT64_MAX);
  if (std::ranges::count(cheats, Cheat::lazy_attester) > 0) {
    plan.attesters.push_back(cheater_of(Cheat::lazy_attester));
    std::erase(plan.others, plan.attesters.back());
  }
  auto town = std::make_unique<Town>(plan);
  town->add_honest(2);
  for (const Cheat cheat : cheats) town->add(cheater_of(cheat), cheat);
  return town;
}

void expect_justice(const Town& town, const std::vector<Cheat>& cheats, v1::Scoring rule = v1::SCORING_HELD_OUT) {
  const LocalChain& chain = town.chain;
  ASSERT_EQ(chain.cycle().stage(), v1::STAGE_SETTLED);
  EXPECT_EQ(chain.bid(chain.cycle().winning_bid()).solver(), address_of("solver").view());
  for (const Cheat cheat : cheats) EXPECT_LE(chain.wealth(cheater_of(cheat)), poorer_by(99)) << cli::name_of(cheat);
  for (const char* name : {"solver", "validator", "attester0", "attester1", "attester2"}) {
    EXPECT_GE(chain.wealth(name), opening_balance) << name;
  }
  EXPECT_EQ(chain.total_at_risk(), Amount{});
  EXPECT_TRUE(chain.supply_balances());

  const auto honest = town_with({}, rule);
  honest->run();
  for (uint32_t row = 0; row < chain.cycle().rows(); ++row)
    EXPECT_EQ(chain.row(row).grade(), honest->chain.row(row).grade());
}

const std::vector<Cheat> all_cheats{Cheat::understated_error, Cheat::understated_norm, Cheat::withheld_data,
                                    Cheat::lazy_attester,     Cheat::false_challenge,  Cheat::false_claim};

}  // namespace

TEST(Cheats, AreNotImaginedAmongHonestServices) {
  const auto town = town_with({});
  town->run();
  EXPECT_EQ(town->chain.cycle().disputes(), 0U);
  EXPECT_EQ(town->chain.row(0).grade(), scoring::full_grade);
  for (const auto& [name, resident] : town->residents) {
    for (const Error& trouble : resident.troubles) ADD_FAILURE() << name << ": " << trouble.detail;
  }
}

TEST(Cheats, EachLoseAlone) {
  for (const Cheat cheat : all_cheats) {
    SCOPED_TRACE(cli::name_of(cheat));
    const auto town = town_with({cheat});
    town->run();
    expect_justice(*town, {cheat});
  }
}

TEST(Cheats, AllLoseTogetherUnderEitherRule) {
  for (const v1::Scoring rule : {v1::SCORING_HELD_OUT, v1::SCORING_PAPER}) {
    const auto town = town_with(all_cheats, rule);
    town->run();
    expect_justice(*town, all_cheats, rule);
  }
}

TEST(Cheats, LoseThoughEveryHonestWorkerIsKilledAtEveryBlock) {
  const auto town = town_with(all_cheats);
  town->run([&] {
    for (const char* name : {"solver", "validator", "attester0", "attester1", "attester2"})
      town->residents[name].worker.reset();
  });
  expect_justice(*town, all_cheats);
}

TEST(Cheats, LoseThoughTheNodeForgetsEveryOtherBlocksTransactions) {
  CourtPlan plan = Town::plan();
  for (const auto setter :
       {&v1::Parameters::set_bid_blocks, &v1::Parameters::set_open_blocks, &v1::Parameters::set_salt_blocks,
        &v1::Parameters::set_challenge_blocks, &v1::Parameters::set_move_blocks}) {
    (plan.parameters.*setter)(16);
  }
  Town town(plan);
  town.add_honest();
  town.add("rival", Cheat::understated_error);
  town.run([&] {
    for (auto& [name, resident] : town.residents) resident.worker->step();
    town.node.drop_mempool();
    town.node.mine();
  });
  EXPECT_EQ(town.chain.wealth("rival"), poorer_by(10'000));
  EXPECT_EQ(town.chain.wealth("solver"), richer_by(500));
}

TEST(Cheats, WithholdInVainThoughLazyAttestersAreTheMajority) {
  Town town;
  town.add_honest();
  town.add("attester0", Cheat::lazy_attester);
  town.add("attester1", Cheat::lazy_attester);
  town.add("rival", Cheat::withheld_data);
  town.run();
  EXPECT_EQ(town.chain.bid(town.chain.cycle().winning_bid()).solver(), address_of("solver").view());
  EXPECT_EQ(town.chain.wealth("attester0"), poorer_by(1'000));
  EXPECT_EQ(town.chain.wealth("attester1"), poorer_by(1'000));
}

}  // namespace crosscheck::testing
