#pragma once

#include <stop_token>

#include "solver/algorithm.h"
#include "workers/outbox.h"
#include "workers/service.h"

namespace crosscheck::workers {

using Services = std::vector<std::unique_ptr<Service>>;

struct Roles {
  /// Null for no solver.
  std::shared_ptr<solver::Algorithm> solver;
  bool validator = false;
  /// An attester holds the factors anyway, so it validates too.
  bool attester = false;
  uint32_t claim_delay_blocks = 0;
};

/// The services for these roles. Every role pushes claims.
Services services_for(const Roles& roles);

/// Runs services under one key, against a node's public API.
class Worker {
 public:
  /// The worker keeps its factors and the record of its budget below `folder`.
  Worker(client::NodeApi& node, const SecretKey& key, std::filesystem::path folder, Amount budget, Services services);

  /// Reads the chain, and sends what the services ask for. Returns what went wrong; nothing stops the next step.
  std::vector<Error> step(bool node_is_behind = false);
  void wait_until_idle();

  /// Hears of each step: the height, the worker's account as it was last read, and how much went wrong.
  using StepListener = std::function<void(uint64_t height, const v1::Account& account, size_t troubles)>;

  /// Steps at every block until stopped, through any outage of the node. Logs trouble, and what it has at risk.
  void run(const std::stop_token& stop, const StepListener& on_step = {});

 private:
  /// What depends on which chain the node is on.
  struct Desk {
    std::string chain_id;
    Workbench bench;
    Budget budget;
    Outbox outbox;
  };

  Verdict take_step(bool node_is_behind, std::vector<Error>& troubles);
  Verdict open_desk(const v1::GetChainResponse& chain);
  void forget_finished_cycles(const v1::GetChainResponse& chain);

  client::NodeApi* node_;
  SecretKey key_;
  std::filesystem::path folder_;
  Amount budget_;
  Services services_;
  std::optional<Desk> desk_;
  std::set<uint64_t> live_cycles_;
  v1::Account account_;
};

}  // namespace crosscheck::workers
