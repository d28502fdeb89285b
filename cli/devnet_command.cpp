#include "cli/commands.h"
#include "cli/demo/devnet.h"
#include "cli/demo/town.h"
#include "cli/founding.h"
#include "cli/stop_signal.h"

namespace crosscheck::cli {
namespace {

struct DevnetOptions {
  std::filesystem::path folder;
  std::optional<uint32_t> nodes;
  std::optional<uint32_t> cycle_seconds;
  bool crowd = false;
};

Result<v1::Parameters> chosen_parameters(const DevnetOptions& options) {
  if (options.cycle_seconds) return node::devnet_parameters(*options.cycle_seconds);
  auto parameters = node::preset("devnet");
  // Someone who reads the stories needs longer to vote than a script, and should not wait longer for the result.
  if (parameters && options.crowd) parameters->set_voting_blocks(parameters->voting_blocks() * 3);
  return parameters;
}

/// A chain's producers and parameters are fixed when it is made, so asking for others is a mistake worth stopping at.
Verdict check_resumable(const DevnetOptions& options, const DevnetPlan& plan) {
  const auto existing = Devnet::read(options.folder);
  CROSSCHECK_TRY(existing);
  if (existing->empty()) return {};
  const auto genesis = node::read_genesis(existing->front().home);
  CROSSCHECK_TRY(genesis);
  if ((options.nodes && *options.nodes != existing->size()) ||
      (options.cycle_seconds && genesis->parameters().voting_blocks() != plan.parameters.voting_blocks())) {
    return reject(Code::not_allowed,
                  "{} holds a devnet made otherwise: leave out --nodes and --cycle-seconds to resume it, or choose "
                  "another --dir",
                  options.folder.string());
  }
  return {};
}

Report devnet_report(const Devnet& devnet) {
  std::vector<std::vector<std::string>> rows{{"Home", "gRPC", "HTTP", "Process"}};
  for (const DevnetNode& node : devnet.nodes()) {
    rows.push_back({node.home.root.string(), node.grpc, node.http, std::to_string(node.process->id())});
  }
  return {devnet.json(),
          fmt::format("{}\nBlocks are flowing, and each home has a funded key, {}. Ctrl-C stops it all.\n"
                      "Try: crosscheck status --home {}",
                      table(rows), dev_key_name, devnet.nodes().front().home.root.string())};
}

Result<Report> run_devnet(const DevnetOptions& options) {
  const std::stop_token stop = stop_on_signals();
  const auto parameters = chosen_parameters(options);
  CROSSCHECK_TRY(parameters);
  DevnetPlan plan{.folder = options.folder, .parameters = *parameters};
  if (options.nodes) plan.nodes = *options.nodes;
  CROSSCHECK_TRY(check_resumable(options, plan));
  const auto devnet = Devnet::start(plan, stop);
  CROSSCHECK_TRY(devnet);
  std::unique_ptr<Town> town;
  if (options.crowd) {
    auto started = Town::start((*devnet)->nodes(), stop);
    CROSSCHECK_TRY(started);
    town = std::move(*started);
    progress("{} simulated voters take part in every cycle: `crosscheck pairs` lists their stories.", Town::voters);
  }
  CROSSCHECK_TRY(print_report(devnet_report(**devnet)));

  const auto& nodes = (*devnet)->nodes();
  std::vector<bool> ended(nodes.size());
  while (!wait_for_stop(stop, std::chrono::milliseconds(50))) {
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (ended[index]) continue;
      if (const Verdict running = (*devnet)->check_running(index); !running) {
        ended[index] = true;
        progress("{}", running.error().detail);
        progress("To start it again: crosscheck node --home {}", nodes[index].home.root.string());
      }
    }
  }
  progress("Stopping. The same command resumes this chain.");
  return Report{};
}

}  // namespace

void add_devnet_command(Command program) {
  auto command =
      program.add({"devnet", "Run a network of nodes on this machine, until stopped",
                   "crosscheck devnet --dir devnet --cycle-seconds 60\ncrosscheck devnet --dir devnet --crowd"});
  auto& options = command.keep<DevnetOptions>();
  command.option("--dir", options.folder, "Where the nodes' homes go; a devnet that is there resumes").required();
  command.number("--nodes", options.nodes, "How many producers; 4 by default", 1, max_devnet_nodes);
  command.number("--cycle-seconds", options.cycle_seconds, "How long voting lasts; later stages go in proportion", 1);
  command.flag("--crowd", options.crowd, "Simulate voters in every cycle; voting then lasts 180 seconds by default");
  command.run([&options] { return run_devnet(options); });
}

}  // namespace crosscheck::cli
