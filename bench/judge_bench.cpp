// Takes a cycle of 10 million votes through the real contracts, over a state in memory, and times each call of the
// judge on the deepest path there is: to a vote of a 10,000-vote row, among 200,000 rows and 400,000 columns.

#include <benchmark/benchmark.h>

#include "client/drafts.h"
#include "contracts/judge/traversal.h"
#include "tests/support/court.h"
#include "workers/validator_service.h"

namespace crosscheck::testing {
namespace {

constexpr uint32_t rows = 200'000;
constexpr uint32_t relations = 400'000;

/// Sends messages and ends blocks, and keeps the longest time that each kind of step took.
class Stopwatch {
 public:
  Stopwatch(LocalChain& chain, benchmark::State& state) : chain_(&chain), state_(&state) {}

  void send(const std::string& name, const std::string& sender, const v1::Message& message) {
    const Transaction transaction =
        must(Transaction::decode(sign_transaction(chain_->body_of(sender, {message}), key_of(sender), local_chain_id)));
    timed(name, [&] { must(chain_->include(transaction)); });
    bytes += message.ByteSizeLong();
    timed("end_of_block", [&] { chain_->end_block(); });
  }

  void finish_stage() {
    for (const uint64_t deadline = chain_->cycle().deadline(); chain_->cycle().deadline() == deadline;) {
      timed("end_of_block", [&] { chain_->end_block(); });
    }
  }

  size_t bytes = 0;

 private:
  void timed(const std::string& name, const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    double& worst = state_->counters[name + "_us"].value;
    worst = std::max(worst, taken.count());
  }

  LocalChain* chain_;
  benchmark::State* state_;
};

void play_dispute(LocalChain& chain, Stopwatch& watch, const workers::Workings& workings, const v1::Target& target,
                  const std::string& defender) {
  const uint32_t number = chain.cycle().disputes();
  watch.send("challenge", "validator", challenge_of(chain, target));
  while (chain.dispute(number).outcome() == v1::OUTCOME_OPEN) {
    if (!contracts::is_defenders_move(chain.dispute(number)))
      watch.send("pick_node", "validator", pick_in(chain, number, 0));
    const v1::Message move = move_in(chain, number, workings);
    watch.send(move.has_open_node() ? "open_node" : "show_leaf", defender, move);
  }
}

void judge_at_ten_million_votes(benchmark::State& state) {
  CourtPlan plan{
      .attesters = numbered("attester", 1024), .lengths = std::vector<uint32_t>(rows, 50), .relations = relations};
  plan.lengths[0] = scoring::max_row_votes;
  plan.parameters.set_attest_blocks(30);
  plan.parameters.set_salt_blocks(30);
  plan.parameters.set_challenge_blocks(100);
  plan.parameters.set_voting_blocks(1000);
  plan.seats = 15;
  LocalChain chain = court(plan);
  const auto matrix = matrix_of(chain);
  const auto workings = must(workers::Workings::of(matrix, arbitrary_factors(*matrix, scoring::max_rank, 1)));
  state.counters["votes"] = static_cast<double>(chain.cycle().votes());
  state.counters["columns"] = chain.cycle().columns();

  for ([[maybe_unused]] auto once : state) {
    Stopwatch watch(chain, state);
    must(chain.put("validator", client::bond_message(v1::ROLE_VALIDATOR, Amount::tokens(1000))));
    seal(chain, {"solver", *workings.solution()});
    watch.finish_stage();
    watch.send("open_bid", "solver", opening_of(0, *workings.solution()));
    watch.finish_stage();
    std::vector<std::string> seated = plan.attesters;
    std::erase_if(seated, [draw = chain.draw()](const std::string& name) {
      return contracts::find_seat(draw, address_of(name).view()) == nullptr;
    });
    for (const std::string& name : seated) watch.send("attest", name, attestation(chain, name, &workings));
    watch.finish_stage();
    for (const std::string& name : seated) watch.send("reveal_salt", name, salt_message(chain, name));
    watch.finish_stage();

    watch.bytes = 0;
    play_dispute(chain, watch, workings, workers::target_of(0, v1::TREE_ERROR), "solver");
    state.counters["dispute_bytes"] = static_cast<double>(watch.bytes);
    state.counters["defender_moves"] =
        static_cast<double>(std::ranges::count(chain.dispute(0).moves(), true, &v1::Dispute::Move::by_defender));
    const v1::Target custody = workers::target_of(0, v1::TREE_V, address_of(seated[0]).view());
    play_dispute(chain, watch, workings, workers::target_of(0, v1::TREE_V), "solver");
    play_dispute(chain, watch, workings, custody, seated[0]);
    watch.send("sample", "validator", sample_of(chain, custody, 0));
    watch.send("show_leaf", seated[0], move_in(chain, 3, workings));
    watch.finish_stage();
    watch.send("claim_unproven", "voter0", message_from("claim_unproven { cycle: 1 grade: 1000000 }"));
    watch.send("claim", "validator", claim_of(workings, 0));
  }
}

BENCHMARK(judge_at_ten_million_votes)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace crosscheck::testing
