#include "cli/commands.h"
#include "cli/founding.h"
#include "cli/options.h"
#include "cli/secret_input.h"
#include "contracts/genesis.h"
#include "core/address.h"
#include "core/phrase.h"

namespace crosscheck::cli {
namespace {

struct InitOptions : HomeOptions {
  std::string preset = "devnet";
  std::filesystem::path genesis_file;
  std::filesystem::path passphrase_file;
  bool no_passphrase = false;
  std::vector<std::string> peers;
  std::vector<std::string> seeds;
  std::string listen = node::Config().peers.listen.text();
  std::string grpc = node::Config().api.grpc.text();
  std::string http = node::Config().api.http.text();

  bool founds_chain() const { return genesis_file.empty(); }
};

/// A home that has only a wallet so far is welcome.
Verdict check_home_unused(const node::Home& home) {
  for (const auto& path :
       {home.genesis_file(), home.config_file(), home.node_key_file(), home.signing_key_file(), home.data_folder()}) {
    if (std::filesystem::exists(path)) {
      return reject(Code::already_done, "{} exists, and nothing was changed: run that node, or choose another --home",
                    path.string());
    }
  }
  return {};
}

Result<node::Config> config_from(const InitOptions& options) {
  node::Config config = node::Config::defaults(options.founds_chain());
  for (const auto& [name, text, endpoint] : {std::tuple{"--listen", options.listen, &config.peers.listen},
                                             {"--grpc", options.grpc, &config.api.grpc},
                                             {"--http", options.http, &config.api.http}}) {
    const auto parsed = node::Endpoint::parse(text);
    if (!parsed) return reject(Code::malformed, "{}: {}", name, parsed.error().detail);
    *endpoint = *parsed;
  }
  for (const auto& [name, texts, list] : {std::tuple{"--peer", options.peers, &config.peers.persistent},
                                          {"--seed", options.seeds, &config.peers.seeds}}) {
    for (const std::string& text : texts) {
      const auto peer = node::NamedPeer::parse(text);
      if (!peer) return reject(Code::malformed, "{}: {}", name, peer.error().detail);
      list->push_back(*peer);
    }
  }
  return config;
}

Report home_report(const node::Home& home, const node::Config& config, const v1::Genesis& genesis, const NodeKey& key,
                   std::string_view about) {
  const std::string peer = node::NamedPeer{key.node_id(), config.peers.listen}.text();
  return {{{"home", home.root.string()},
           {"chain_id", genesis.chain_id()},
           {"genesis", home.genesis_file().string()},
           {"node_id", to_hex(key.node_id())},
           {"peer", peer},
           {"grpc", config.api.grpc.text()}},
          fmt::format("{}\n{}\nStart it with: crosscheck node --home {}\n",
                      table({{"Chain", genesis.chain_id()}, {"Genesis", home.genesis_file()}, {"Peer address", peer}}),
                      about, home.root.string())};
}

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
  Report report = home_report(
      options.home, config, genesis, founder.node_key,
      fmt::format("This node is the new chain's only producer. Its keys {0} and {1} hold {2} tokens each, and {3}.\n"
                  "Write down their recovery phrases. They are shown only now, and whoever has one has the key.\n\n"
                  "{0}: {4}\n{1}: {5}\n",
                  dev_key_name, operator_key_name, founding_balance.text(),
                  founder.passphrase ? "are encrypted" : "have no passphrase", dev_phrase, operator_phrase));
  report.json["phrases"] = {{dev_key_name, dev_phrase}, {operator_key_name, operator_phrase}};
  report.json["encrypted"] = founder.passphrase.has_value();
  report.json["address"] = to_text(founder.dev_key.address());
  return report;
}

Result<Report> follow_chain(const InitOptions& options, const node::Config& config) {
  const auto genesis = node::read_genesis_file(options.genesis_file);
  CROSSCHECK_TRY(genesis);
  CROSSCHECK_TRY(contracts::genesis_state(*genesis));
  if (config.peers.persistent.empty() && config.peers.seeds.empty()) {
    progress("With no --peer or --seed, this node gets blocks only from nodes that call it");
  }
  const NodeKey key;
  CROSSCHECK_TRY(node::write_secret_file(options.home.node_key_file(), key.seed));
  CROSSCHECK_TRY(node::write_config(options.home, config));
  CROSSCHECK_TRY(node::write_genesis(options.home, *genesis));
  return home_report(options.home, config, *genesis, key, "This node follows that chain, and signs no blocks.");
}

Result<Report> run_init(const InitOptions& options) {
  CROSSCHECK_TRY(check_home_unused(options.home));
  const auto config = config_from(options);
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
  command.option("--peer", options.peers, "A node to stay connected to").value_name("NODE_ID@HOST:PORT");
  command.option("--seed", options.seeds, "A node to ask for others' addresses").value_name("NODE_ID@HOST:PORT");
  command.option("--listen", options.listen, "Where peers reach this node").value_name("HOST:PORT");
  command.option("--grpc", options.grpc, "Where it serves gRPC").value_name("HOST:PORT");
  command.option("--http", options.http, "Where it serves JSON").value_name("HOST:PORT");
  command.run([&options] { return run_init(options); });
}

}  // namespace crosscheck::cli
