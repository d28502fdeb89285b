#pragma once

#include "cli/demo/cheats.h"
#include "solver/als.h"
#include "tests/contracts/common.h"
#include "tests/support/local_node.h"
#include "tests/support/scratch_folder.h"
#include "workers/worker.h"

namespace crosscheck::testing {

/// Real workers on a chain in memory, stepped block by block from the start of cycle 1's bid stage.
class Town {
 public:
  struct Resident {
    std::function<workers::Services()> services;
    Amount budget = Amount::tokens(50'000);
    /// By default, the town's.
    client::NodeApi* node = nullptr;
    bool behind = false;
    std::unique_ptr<workers::Worker> worker;
    std::vector<Error> troubles;
  };

  static CourtPlan plan() {
    CourtPlan plan{.lengths = std::vector<uint32_t>(20, 30), .relations = 40};
    plan.lengths.push_back(10);
    plan.others.insert(plan.others.end(), cli::cheat_names.begin(), cli::cheat_names.end());
    plan.parameters.set_bid_blocks(8);
    return plan;
  }

  explicit Town(const CourtPlan& made = plan()) : chain(court(made)) {}

  Resident& add(const std::string& name, const workers::Roles& roles) {
    return residents[name] = {[roles] { return workers::services_for(roles); }};
  }

  Resident& add(const std::string& name, cli::Cheat cheat) {
    return residents[name] = {[cheat] {
             workers::Services services;
             services.push_back(cli::cheating_service(cheat));
             return services;
           }};
  }

  /// A solver, a validator and three attesters.
  void add_honest(uint32_t claim_delay_blocks = 0) {
    add("solver", {std::make_shared<solver::AlternatingLeastSquares>(), false, false, claim_delay_blocks});
    add("validator", {nullptr, true, false, claim_delay_blocks});
    for (const std::string& name : CourtPlan().attesters) add(name, {nullptr, false, true, claim_delay_blocks});
  }

  void run_block() {
    for (auto& [name, resident] : residents) {
      if (!resident.worker) {
        resident.worker =
            std::make_unique<workers::Worker>(resident.node != nullptr ? *resident.node : node, key_of(name),
                                              folder / name, resident.budget, resident.services());
      }
      // The second step finds the solving done, so that no test depends on how long it takes.
      for (int step = 0; step < 2; ++step) {
        std::ranges::move(resident.worker->step(resident.behind), std::back_inserter(resident.troubles));
        resident.worker->wait_until_idle();
      }
    }
    node.mine();
  }

  /// Until cycle 1 has ended and owes nothing. `between` runs after each block.
  void run(const std::function<void()>& between = [] {}) {
    for (int block = 0; !contracts::has_ended(chain.cycle()) || contracts::owes_rewards(chain.cycle()); ++block) {
      if (block == 1000) throw std::runtime_error("the cycle is stuck at " + chain.cycle().DebugString());
      run_block();
      between();
    }
  }

  void run_to(v1::Stage stage) {
    while (chain.cycle().stage() != stage && !contracts::has_ended(chain.cycle())) run_block();
  }

  bool has_trouble(const std::string& name, std::string_view words) const {
    return std::ranges::any_of(residents.at(name).troubles,
                               [&](const Error& error) { return error.detail.contains(words); });
  }

  ScratchFolder folder;
  LocalChain chain;
  LocalNode node{chain};
  std::map<std::string, Resident> residents;
};

}  // namespace crosscheck::testing
