#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "cli/demo/demo_report.h"
#include "cli/demo/narrator.h"
#include "cli/stop_signal.h"
#include "lab/headlines.h"
#include "lab/viewpoints.h"

namespace crosscheck::cli {
namespace {

struct DemoOptions {
  std::filesystem::path votes;
  std::filesystem::path pairs;
  std::filesystem::path folder;
  uint32_t nodes = 4;
  std::string scoring = "held-out";
  std::vector<std::string> cheats;
  bool keep_running = false;
};

/// Removes a folder that the demo made for itself.
struct TemporaryFolder {
  std::filesystem::path path;

  ~TemporaryFolder() {
    std::error_code ignored;
    if (!path.empty()) std::filesystem::remove_all(path, ignored);
  }
};

Result<Crowd> gather_crowd(const DemoOptions& options) {
  if (options.votes.empty() && !options.pairs.empty()) {
    return reject(Code::malformed, "--pairs names the relations of a vote file: give that with --votes");
  }
  const auto table = options.votes.empty() ? lab::generate_viewpoints({}) : lab::read_votes(options.votes);
  CROSSCHECK_TRY(table);
  const auto pairs =
      options.pairs.empty() ? lab::make_up_pairs(*table) : lab::read_pairs(options.pairs, table->relations);
  CROSSCHECK_TRY(pairs);
  return Crowd::of(*table, *pairs);
}

Result<DemoPlan> plan_demo(const DemoOptions& options, TemporaryFolder& temporary) {
  DemoPlan plan{options.folder, options.nodes, options.scoring == "paper" ? v1::SCORING_PAPER : v1::SCORING_HELD_OUT};
  for (const std::string& name : options.cheats) {
    plan.cheats.insert(static_cast<Cheat>(std::ranges::find(cheat_names, name) - cheat_names.begin()));
  }
  if (plan.scoring == v1::SCORING_PAPER && plan.cheats.contains(Cheat::false_claim)) {
    return reject(Code::not_allowed,
                  "paper scoring gives ten votes a full grade, so that claim would be true: leave one option out");
  }
  if (plan.folder.empty()) {
    std::string pattern = std::filesystem::temp_directory_path() / "crosscheck-demo-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) return reject(Code::file_error, "cannot make {}: use --dir", pattern);
    plan.folder = temporary.path = pattern;
  }
  const auto existing = Devnet::read(plan.folder);
  CROSSCHECK_TRY(existing);
  if (!existing->empty())
    return reject(Code::file_error, "{} holds a devnet already: choose another --dir", plan.folder.string());
  return plan;
}

Result<Report> run_demo(const DemoOptions& options) {
  const auto started = std::chrono::steady_clock::now();
  const auto crowd = gather_crowd(options);
  CROSSCHECK_TRY(crowd);
  const std::stop_token stop = stop_on_signals();
  // Only the cheats would log here, to complain of being refused.
  spdlog::set_level(spdlog::level::off);
  TemporaryFolder temporary;
  const auto plan = plan_demo(options, temporary);
  CROSSCHECK_TRY(plan);
  const auto demo = Demo::start(*plan, *crowd, stop);
  CROSSCHECK_TRY(demo);
  narrate("network", fmt::format("{} making blocks, each with a solver, a validator and an attester",
                                 counted(plan->nodes, "node")));
  const auto outcome = (*demo)->run();
  CROSSCHECK_TRY(outcome);
  Report report =
      demo_report(*crowd, *outcome, std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  if (!options.keep_running) return report;

  report.json["devnet"] = (*demo)->devnet().json();
  report.text += fmt::format("\nThe nodes run on until Ctrl-C. Try: crosscheck cycle 1 --home {}\n",
                             (*demo)->devnet().nodes().front().home.root.string());
  const std::string reader = fmt::format("http://{}/", (*demo)->devnet().nodes().front().http);
  report.json["reader"] = reader;
  report.text += fmt::format("Read the news at {}\n", reader);
  CROSSCHECK_TRY(print_report(report));
  while (!wait_for_stop(stop, std::chrono::hours(1))) {
  }
  return report;
}

}  // namespace

void add_demo_command(Command program) {
  auto command = program.add({"demo", "Take a network on this machine through one whole cycle, from votes to rewards",
                              "crosscheck demo\ncrosscheck demo --votes votes.csv --cheat understated-error"});
  auto& options = command.keep<DemoOptions>();
  command.option("--votes", options.votes, "A vote file; by default, a made-up crowd").value_name("FILE");
  command.option("--pairs", options.pairs, "The two items of each relation; by default, made up").value_name("FILE");
  command.number("--nodes", options.nodes, "How many producers", 1, max_devnet_nodes);
  command.option("--cheat", options.cheats, "Add a cheat for the judge to catch; may be repeated")
      .value_name("KIND")
      .one_of({cheat_names.begin(), cheat_names.end()});
  command.option("--scoring", options.scoring, "The rule that grades voters").one_of({"held-out", "paper"});
  command.option("--dir", options.folder, "Keep the nodes' homes and logs here").value_name("DIR");
  command.flag("--keep-running", options.keep_running, "Leave the nodes running afterwards, until stopped");
  command.run([&options] { return run_demo(options); });
}

}  // namespace crosscheck::cli
