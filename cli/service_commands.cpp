#include "cli/commands.h"
#include "cli/logging.h"
#include "cli/options.h"
#include "cli/services.h"
#include "cli/signing_limits.h"
#include "cli/stop_signal.h"
#include "contracts/commitments.h"
#include "core/address.h"
#include "workers/staker_service.h"
#include "workers/worker.h"

namespace crosscheck::cli {
namespace {

struct ServiceOptions : SigningOptions {
  node::ServicesConfig config;
  std::string budget = config.budget.text();
  std::string metrics_address;
  LogOptions log;
};

/// Null if the options ask for none.
Result<std::unique_ptr<node::MetricsPort>> open_metrics_port(const ServiceOptions& options, node::MetricSource source) {
  if (options.metrics_address.empty()) return nullptr;
  const auto address = node::Endpoint::parse(options.metrics_address);
  if (!address) return reject(Code::malformed, "--metrics: {}", address.error().detail);
  return node::MetricsPort::open(*address, std::move(source));
}

Result<Report> run_service(const ServiceOptions& options) {
  CROSSCHECK_TRY(options.log.apply());
  node::ServicesConfig config = options.config;
  const auto budget = Amount::parse(options.budget);
  CROSSCHECK_TRY(budget);
  config.budget = *budget;
  if (!config.solver_plugin.empty()) {
    CROSSCHECK_TRY(node::Endpoint::parse(config.solver_plugin));
  }
  // The node need not be up: a service waits for it, as it does through any later outage.
  auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto key = options.unlock();
  CROSSCHECK_TRY(key);

  const std::stop_token stop = stop_on_signals();
  const RunningServices services(options.home, config, std::move(*node), *key);
  const auto metrics_port = open_metrics_port(options, services.metrics());
  CROSSCHECK_TRY(metrics_port);
  const std::string address = to_text(key->address());
  CROSSCHECK_TRY(print_report({{{"address", address}, {"budget", budget->text()}},
                               fmt::format("Working as {}, with a budget of {} for bonds.", address, budget->text())}));
  while (!wait_for_stop(stop, std::chrono::hours(1))) {
  }
  progress("Stopping. If `crosscheck bonds` shows any at risk, start this again before their deadlines.");
  return Report{};
}

struct StakerOptions : SigningOptions {
  std::string amount = contracts::max_stake.text();
  LogOptions log;
};

Result<Report> run_staker(const StakerOptions& options) {
  // The services that hold the factors anyway get the first turn at claiming.
  constexpr uint32_t claim_delay_blocks = 20;
  CROSSCHECK_TRY(options.log.apply());
  const auto amount = Amount::parse(options.amount);
  CROSSCHECK_TRY(amount);
  CROSSCHECK_TRY(contracts::check_stake_amount(*amount));
  const auto node = within_signing_limits(options.connect(), options.home);
  CROSSCHECK_TRY(node);
  const auto key = options.unlock();
  CROSSCHECK_TRY(key);

  workers::Services services = workers::services_for({.claim_delay_blocks = claim_delay_blocks});
  services.push_back(std::make_unique<workers::StakerService>(*amount));
  workers::Worker worker(**node, *key, options.home.services_folder(), {}, std::move(services));
  const std::stop_token stop = stop_on_signals();
  const std::string address = to_text(key->address());
  CROSSCHECK_TRY(
      print_report({{{"address", address}, {"amount", amount->text()}},
                    fmt::format("Staking {} as {}, in each cycle that you vote in.", amount->text(), address)}));
  worker.run(stop);
  progress("Stopping. If `crosscheck status` shows a stake to reveal, start this again before its deadline.");
  return Report{};
}

ServiceOptions& add_service(Command& command) {
  auto& options = with_options<ServiceOptions>(command);
  command.option("--budget", options.budget, "The most tokens that it may ever move from the balance into bonds")
      .value_name("AMOUNT");
  command.option("--metrics", options.metrics_address, "Serve /metrics there, for Prometheus").value_name("HOST:PORT");
  options.log.declare(command);
  command.run([&options] { return run_service(options); });
  return options;
}

}  // namespace

void add_service_commands(Command program) {
  auto solver =
      program.add({"solver", "Factorise each cycle's votes, bid the result and defend it, until stopped",
                   "crosscheck solver --key alice --budget 20000\ncrosscheck solver --plugin 127.0.0.1:7700"});
  auto& solving = add_service(solver);
  solving.config.solver = true;
  solver
      .option("--plugin", solving.config.solver_plugin, "A program that serves solver.proto, in place of the built-in")
      .value_name("HOST:PORT");

  auto validator = program.add({"validator", "Recompute bids and challenge false ones, until stopped",
                                "crosscheck validator --key alice --budget 2000"});
  add_service(validator).config.validator = true;

  auto attester = program.add({"attester", "Prove that bids' factors are available, and validate them, until stopped",
                               "crosscheck attester --key alice --budget 5000"});
  add_service(attester).config.attester = true;

  auto staker = program.add({"staker", "Stake, reveal and claim in every cycle that you vote in, until stopped",
                             "crosscheck staker --key alice --amount 5"});
  auto& staking = with_options<StakerOptions>(staker);
  staker.option("--amount", staking.amount, "1 to 5 tokens, in steps of 0.01").value_name("AMOUNT");
  staking.log.declare(staker);
  staker.run([&staking] { return run_staker(staking); });
}

}  // namespace crosscheck::cli
