#include <future>

#include "cli/commands.h"
#include "cli/home_node.h"
#include "cli/logging.h"
#include "cli/options.h"
#include "cli/services.h"
#include "cli/stop_signal.h"
#include "node/node.h"

namespace crosscheck::cli {
namespace {

struct RunNodeOptions : HomeOptions {
  std::filesystem::path passphrase_file;
  bool solver = false;
  bool validator = false;
  bool attester = false;
};

/// Nothing if the config turns no service on.
Result<std::optional<SecretKey>> unlock_services_key(const RunNodeOptions& options,
                                                     const node::ServicesConfig& config) {
  if (!config.solver && !config.validator && !config.attester) return std::nullopt;
  SigningOptions signer;
  signer.home = options.home;
  signer.key_name = config.key;
  signer.passphrase_file = options.passphrase_file;
  auto key = signer.unlock();
  if (!key) return reject(key.error().code, "the services sign with the key {:?}: {}", config.key, key.error().detail);
  return *key;
}

Result<Report> run_node(const RunNodeOptions& options) {
  const node::Home& home = options.home;
  if (!std::filesystem::exists(home.genesis_file())) {
    return reject(Code::not_found,
                  "{0} is not a node's home: make one with `crosscheck init --home {0}`, `join` or `genesis`",
                  home.root.string());
  }
  auto config = node::read_config(home);
  CROSSCHECK_TRY(config);
  config->services.solver |= options.solver;
  config->services.validator |= options.validator;
  config->services.attester |= options.attester;
  const auto services_key = unlock_services_key(options, config->services);
  CROSSCHECK_TRY(services_key);

  std::promise<Verdict> ending;
  std::once_flag ended;
  const auto end = [&](const Verdict& verdict) { std::call_once(ended, [&] { ending.set_value(verdict); }); };
  std::future<Verdict> outcome = ending.get_future();
  const std::stop_callback on_signal(stop_on_signals(), [&] { end({}); });

  const auto node =
      node::Node::start(home.root, [&](const Error& fault) { end(std::unexpected(fault)); }, *services_key);
  CROSSCHECK_TRY(node);
  const std::string grpc = (*node)->grpc_address();
  std::optional<RunningServices> services;
  if (*services_key) {
    auto api = connect_to_home(home, grpc);
    CROSSCHECK_TRY(api);
    services.emplace(home, config->services, std::move(*api), **services_key);
    (*node)->include_metrics(services->metrics());
  }
  CROSSCHECK_TRY(print_report({{{"grpc", grpc}, {"http", (*node)->http_address()}, {"peer", (*node)->peer_address()}},
                               fmt::format("The node is running, with gRPC on {}. Ctrl-C stops it.", grpc)}));
  CROSSCHECK_TRY(outcome.get());
  return Report{};
}

}  // namespace

Result<Report> run_node_in(const node::Home& home) { return run_node({{home}}); }

void add_node_command(Command program) {
  auto command = program.add({"node", "Run a node, until stopped", "crosscheck node --home mynode"});
  auto& options = with_options<RunNodeOptions>(command);
  command.flag("--solver", options.solver, "Also run the solver, whatever the config says");
  command.flag("--validator", options.validator, "Also run the validator");
  command.flag("--attester", options.attester, "Also run the attester");
  declare_passphrase_file(command, options.passphrase_file);
  auto& log = with_options<LogOptions>(command);
  command.run([&options, &log]() -> Result<Report> {
    CROSSCHECK_TRY(log.apply());
    return run_node(options);
  });
}

}  // namespace crosscheck::cli
