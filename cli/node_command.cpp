#include <future>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/services.h"
#include "cli/stop_signal.h"
#include "node/node.h"

namespace crosscheck::cli {
namespace {

struct RunNodeOptions : HomeOptions {
  bool solver = false;
  bool validator = false;
  bool attester = false;
};

Result<Report> run_node(const RunNodeOptions& options) {
  const node::Home& home = options.home;
  if (!std::filesystem::exists(home.genesis_file())) {
    return reject(Code::not_found, "{0} is not a node's home: make one with `crosscheck init --home {0}`",
                  home.root.string());
  }
  auto config = node::read_config(home);
  CROSSCHECK_TRY(config);
  config->services.solver |= options.solver;
  config->services.validator |= options.validator;
  config->services.attester |= options.attester;

  std::promise<Verdict> ending;
  std::once_flag ended;
  const auto end = [&](const Verdict& verdict) { std::call_once(ended, [&] { ending.set_value(verdict); }); };
  std::future<Verdict> outcome = ending.get_future();
  const std::stop_callback on_signal(stop_on_signals(), [&] { end({}); });

  const auto node = node::Node::start(home.root, [&](const Error& fault) { end(std::unexpected(fault)); });
  CROSSCHECK_TRY(node);
  const std::string grpc = (*node)->grpc_address();
  const auto services = RunningServices::start(home, config->services, grpc);
  CROSSCHECK_TRY(services);
  CROSSCHECK_TRY(print_report({{{"grpc", grpc}, {"http", (*node)->http_address()}, {"peer", (*node)->peer_address()}},
                               fmt::format("The node is running, with gRPC on {}. Ctrl-C stops it.", grpc)}));
  CROSSCHECK_TRY(outcome.get());
  return Report{};
}

}  // namespace

void add_node_command(Command program) {
  auto command = program.add({"node", "Run a node, until stopped", "crosscheck node --home mynode"});
  auto& options = with_options<RunNodeOptions>(command);
  command.flag("--solver", options.solver, "Also run the solver, whatever the config says");
  command.flag("--validator", options.validator, "Also run the validator");
  command.flag("--attester", options.attester, "Also run the attester");
  command.run([&options] { return run_node(options); });
}

}  // namespace crosscheck::cli
