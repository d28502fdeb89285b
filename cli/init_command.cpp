#include "cli/commands.h"
#include "cli/founding.h"
#include "cli/new_home.h"
#include "cli/secret_input.h"
#include "contracts/genesis.h"
#include "core/address.h"
#include "core/phrase.h"

namespace crosscheck::cli {
namespace {

struct InitOptions : NewHomeOptions {
  std::string preset = "devnet";
  std::filesystem::path passphrase_file;
  bool no_passphrase = false;

  bool founds_chain() const { return genesis_file.empty(); }
};

Result<Report> found_chain(const InitOptions& options, const node::Config& config) {
  const auto parameters = node::preset(options.preset);
  CROSSCHECK_TRY(parameters);
  const std::string dev_phrase = generate_phrase();
  const std::string operator_phrase = generate_phrase();
  Founder founder{.operator_key = key_from_phrase(operator_phrase).value(),
                  .dev_key = key_from_phrase(dev_phrase).value()};
  // Only a devnet's keys are left in the clear without being asked.
  if (!options.no_passphrase && (options.preset != "devnet" || !options.passphrase_file.empty())) {
    const auto passphrase =
        read_new_passphrase(fmt::format("{} and {}", dev_key_name, operator_key_name), options.passphrase_file);
    CROSSCHECK_TRY(passphrase);
    founder.passphrase = *passphrase;
  }
  v1::Genesis genesis = empty_genesis(options.preset, *parameters);
  founder.join(genesis);
  CROSSCHECK_TRY(contracts::genesis_state(genesis));
  CROSSCHECK_TRY(founder.write_home(options.home, config, genesis));
  auto report = home_report(
      options.home, config,
      fmt::format("This node is the new chain's only producer. Its keys {0} and {1} hold {2} tokens each, and {3}.\n"
                  "Write down their recovery phrases. They are shown only now, and whoever has one has the key.\n\n"
                  "{0}: {4}\n{1}: {5}\n",
                  dev_key_name, operator_key_name, founding_balance.text(),
                  founder.passphrase ? "are encrypted" : "have no passphrase", dev_phrase, operator_phrase));
  CROSSCHECK_TRY(report);
  report->json["phrases"] = {{dev_key_name, dev_phrase}, {operator_key_name, operator_phrase}};
  report->json["encrypted"] = founder.passphrase.has_value();
  report->json["address"] = to_text(founder.dev_key.address());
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
  const Option file = declare_passphrase_file(command, options.passphrase_file);
  command.flag("--no-passphrase", options.no_passphrase, "Store a new chain's keys unencrypted, as a devnet does")
      .excludes(file);
  command.run([&options] { return run_init(options); });
}

}  // namespace crosscheck::cli
