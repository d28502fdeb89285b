#include "cli/commands.h"
#include "cli/founding_options.h"
#include "contracts/genesis.h"

namespace crosscheck::cli {
namespace {

struct InitOptions : FoundingOptions {
  std::string preset = "devnet";

  bool founds_chain() const { return genesis_file.empty(); }
};

Result<Report> found_chain(const InitOptions& options, const node::Config& config) {
  const auto parameters = node::preset(options.preset);
  CROSSCHECK_TRY(parameters);
  v1::Genesis genesis = empty_genesis(options.preset, *parameters);
  const auto made = options.make_founder(genesis.chain_id());
  CROSSCHECK_TRY(made);
  made->founder.join(genesis);
  CROSSCHECK_TRY(contracts::genesis_state(genesis));
  CROSSCHECK_TRY(made->founder.write_home(options.home, config, genesis));
  boost::json::object keys;
  auto report =
      home_report(options.home, config, "This node is the new chain's only producer. " + made->disclose(keys));
  CROSSCHECK_TRY(report);
  report->json.insert(keys.begin(), keys.end());
  return report;
}

Result<Report> follow_chain(const InitOptions& options, const node::Config& config) {
  CROSSCHECK_TRY(write_follower_home(options, config));
  return home_report(options.home, config, "This node follows that chain, and signs no blocks.");
}

Result<Report> run_init(const InitOptions& options) {
  CROSSCHECK_TRY(check_home_unused(options.home));
  const auto config = options.applied_to(node::Config::defaults(options.founds_chain()));
  CROSSCHECK_TRY(config);
  return options.founds_chain() ? found_chain(options, *config) : follow_chain(options, *config);
}

}  // namespace

void add_init_command(Command program) {
  auto command = program.add({"init", "Make a node's home: a new chain with one producer, or a follower of another",
                              "crosscheck init --home mynode\n"
                              "crosscheck init --home follower --genesis genesis.toml --peer NODE_ID@HOST:7600"});
  auto& options = with_options<InitOptions>(command);
  const Option preset =
      command.option("--preset", options.preset, "A new chain's parameters").one_of({"devnet", "testnet", "mainnet"});
  command.option("--genesis", options.genesis_file, "Follow the chain that this file describes")
      .value_name("FILE")
      .excludes(preset);
  command.run([&options] { return run_init(options); });
}

}  // namespace crosscheck::cli
