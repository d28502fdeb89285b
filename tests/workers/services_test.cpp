#include <fstream>

#include "cli/demo/process.h"
#include "core/files.h"
#include "tests/workers/town.h"
#include "workers/plugin.h"

namespace crosscheck::testing {
namespace {

/// Reports one vote of the matrix wrongly, as a node with a damaged database might.
class ConfusedNode final : public LocalNode {
 public:
  using LocalNode::LocalNode;

  Verdict invoke(const char* path, const Message& request, Message& response) override {
    if (dynamic_cast<v1::SubmitResponse*>(&response) != nullptr ||
        dynamic_cast<v1::GetFactorsResponse*>(&response) != nullptr) {
      return real->invoke(path, request, response);
    }
    CROSSCHECK_TRY(LocalNode::invoke(path, request, response));
    auto* rows = dynamic_cast<v1::GetRowsResponse*>(&response);
    if (rows != nullptr && rows->votes_size() > 0) rows->mutable_votes(0)->front() ^= 4;
    return {};
  }

  LocalNode* real = nullptr;
};

std::vector<std::filesystem::path> factor_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".factors") files.push_back(entry.path());
  }
  return files;
}

workers::Roles solver_role() { return {std::make_shared<solver::AlternatingLeastSquares>()}; }

}  // namespace

TEST(Services, StakeNothingWhileTheirNodeIsBehind) {
  Town town;
  town.add_honest();
  town.add("rival", cli::Cheat::understated_error);
  town.add("watcher", {solver_role().solver, true, true}).behind = true;
  town.run();
  EXPECT_EQ(town.chain.account("watcher").balance(), opening_balance.units);
}

TEST(Services, StakeNothingOnAMatrixThatTheChainDoesNotBearOut) {
  Town town;
  ConfusedNode confused(town.chain);
  confused.real = &town.node;
  town.add_honest();
  town.add("watcher", {solver_role().solver, true}).node = &confused;
  town.run();
  EXPECT_EQ(town.chain.cycle().bids(), 1U);
  EXPECT_EQ(town.chain.cycle().disputes(), 0U);
  EXPECT_TRUE(town.has_trouble("watcher", "is not the one on the chain"));
}

TEST(Services, DefendFromTheirOwnDiskWhenTheNodeHasLostTheFactors) {
  Town town;
  town.add_honest();
  town.run_to(v1::STAGE_CHALLENGE);
  town.node.drop_factors();
  for (auto& [name, resident] : town.residents) resident.worker.reset();
  must(challenge(town.chain, "rival", target_of(0, v1::TREE_U)));
  must(town.chain.put("rival", sample_of(town.chain, target_of(0, v1::TREE_V, address_of("attester0").view()), 7)));
  town.run();
  EXPECT_EQ(town.chain.dispute(0).outcome(), v1::OUTCOME_DEFENDER_WON);
  EXPECT_EQ(town.chain.dispute(1).outcome(), v1::OUTCOME_DEFENDER_WON);
}

TEST(Services, FetchAgainWhatIsDamagedOnDiskAndTidyUpAfterwards) {
  Town town;
  town.add_honest();
  town.run_to(v1::STAGE_CHALLENGE);
  const auto files = factor_files(town.folder.path());
  ASSERT_EQ(files.size(), 4U);
  for (const auto& file : files) std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << "damage";
  for (auto& [name, resident] : town.residents) resident.worker.reset();
  town.add("rival", cli::Cheat::false_challenge);
  town.run();
  EXPECT_EQ(town.chain.cycle().disputes(), 1U);
  EXPECT_EQ(town.chain.wealth("solver"), richer_by(550));
  town.run_block();
  EXPECT_TRUE(factor_files(town.folder.path()).empty());
}

TEST(Services, BondNoMoreThanTheirBudgetAcrossLossesAndRestarts) {
  Town town;
  Town::Resident& attester = town.add("attester0", {nullptr, false, true});
  attester.budget = Amount::tokens(1'150);
  const Workings workings = arbitrary_workings(town.chain);
  make_bids(town.chain, {{"solver", workings.solution().value()}});
  const auto leak_salt = [&] {
    v1::Message report = message_from(fmt::format("report_salt {{ cycle: 1 draw: {} }}", town.chain.draw().number()));
    report.mutable_report_salt()->set_attester(address_of("attester0").str());
    report.mutable_report_salt()->set_salt(salt_of(town.chain, "attester0").str());
    must(town.chain.send("watcher", report));
    attester.worker.reset();
  };
  leak_salt();
  town.run_block();
  EXPECT_EQ(town.chain.account("attester0").attester().amount(), Amount::tokens(1'000).units);
  EXPECT_EQ(town.chain.account("attester0").validator().amount(), Amount::tokens(100).units);

  while (town.chain.cycle().draws() < 2) town.run_block();
  leak_salt();
  town.run();
  EXPECT_EQ(town.chain.account("attester0").attester().amount(), 0U);
  EXPECT_TRUE(town.has_trouble("attester0", "50 are left of its budget"));
}

TEST(Budget, ChargesForEachLossThoughAnEarlierTopUpNeverArrived) {
  const ScratchFolder folder;
  const workers::Budget budget(folder.path(), Amount{25});
  const auto refill_after_a_loss = [&]() -> Verdict {
    must(budget.note_bond(v1::ROLE_SOLVER, {}));
    CROSSCHECK_TRY(budget.cover(v1::ROLE_SOLVER, {}, Amount{10}));
    return budget.note_bond(v1::ROLE_SOLVER, Amount{10});
  };
  must(budget.cover(v1::ROLE_SOLVER, Amount{10}, Amount{20}));
  EXPECT_TRUE(refill_after_a_loss());
  EXPECT_TRUE(refill_after_a_loss());
  EXPECT_FALSE(refill_after_a_loss());
}

TEST(Services, SpendNoBudgetOnATopUpThatTheBalanceCannotPay) {
  Town town;
  town.add_honest();
  town.add("latecomer", {nullptr, true}).budget = Amount::tokens(100);
  town.run_to(v1::STAGE_ATTEST);
  EXPECT_TRUE(town.has_trouble("latecomer", "unfunded"));
  must(town.chain.put("watcher", client::send_message(address_of("latecomer"), Amount::tokens(101))));
  town.run();
  EXPECT_EQ(town.chain.account("latecomer").validator().amount(), Amount::tokens(100).units);
}

TEST(Services, PutASmallBudgetIntoTheFalseBidBeforeTheFalseAttesters) {
  Town town;
  town.add("rival", cli::Cheat::understated_error);
  for (const std::string& name : CourtPlan().attesters) town.add(name, cli::Cheat::lazy_attester);
  town.add("validator", {nullptr, true}).budget = Amount::tokens(250);
  town.run_to(v1::STAGE_CHALLENGE);
  for (int block = 0; block < 3; ++block) town.run_block();
  ASSERT_EQ(town.chain.cycle().disputes(), 2U);
  EXPECT_EQ(town.chain.dispute(0).target().tree(), v1::TREE_ERROR);
}

TEST(Services, ClaimForMoreStakersThanFitOnePage) {
  CourtPlan plan = Town::plan();
  plan.lengths.assign(600, 10);
  Town town(plan);
  town.add_honest();
  town.run();
  EXPECT_EQ(town.chain.cycle().claimed_rows(), 600U);
}

TEST(Plugin, ThePythonExampleBidsAsWellAsTheBuiltInSolverAndIsDefended) {
  Town town;
  const auto output = town.folder / "solver.txt";
  const auto process = must(cli::Process::start(
      {"/usr/bin/python3", CROSSCHECK_SOURCE_DIR "/examples/solver.py", "--listen", "127.0.0.1:0"}, {output, output}));
  std::string said;
  while (!said.ends_with('\n')) {
    ASSERT_FALSE(process->wait(std::chrono::milliseconds(10))) << read_file(output, 10'000).value_or("");
    said = read_file(output, 10'000).value_or("");
  }
  ASSERT_TRUE(said.starts_with("Solving on ")) << said;
  town.add_honest();
  town.add("solver", {workers::plugin_algorithm(said.substr(11, said.size() - 12))});
  town.add("rival", cli::Cheat::false_challenge);
  town.run();
  EXPECT_EQ(town.chain.wealth("solver"), richer_by(550));

  Town built_in;
  built_in.add_honest();
  built_in.run();
  EXPECT_NEAR(static_cast<double>(town.chain.bid(0).rsbe()) / static_cast<double>(built_in.chain.bid(0).rsbe()), 1,
              0.002);
}

TEST(Plugin, ThatIsAwayOrAnswersNonsenseCostsNoBond) {
  struct Nonsense final : solver::Algorithm {
    Result<solver::Solution> solve(const scoring::Matrix& /*matrix*/, const solver::Options& /*options*/) override {
      return solver::Solution{.models = 4, .rank = 2, .u = {1}, .v = {1}};
    }
  };
  Town town;
  town.add_honest();
  town.add("rival", {std::make_shared<Nonsense>()});
  town.add("watcher", {workers::plugin_algorithm("unix:" + (town.folder / "nobody-listens").string())});
  town.run();
  EXPECT_EQ(town.chain.cycle().bids(), 1U);
  EXPECT_TRUE(town.has_trouble("watcher", "gave no solution"));
  EXPECT_FALSE(town.residents["rival"].troubles.empty());
}

}  // namespace crosscheck::testing
