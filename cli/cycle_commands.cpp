#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/cycle_export.h"
#include "cli/cycle_report.h"
#include "cli/options.h"
#include "client/cycles.h"
#include "core/text.h"

namespace crosscheck::cli {
namespace {

struct CycleOptions : NodeOptions {
  std::optional<uint64_t> number;
  std::filesystem::path export_folder;
};

Result<Report> show_cycle(const CycleOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const auto state = client::read_cycle(**node, options.number.value_or(chain->voting_cycle()));
  CROSSCHECK_TRY(state);
  chain->set_height(state->height());
  Report report = cycle_report(*chain, *state);
  if (options.export_folder.empty()) return report;

  const auto files = export_cycle(**node, *state, options.export_folder);
  CROSSCHECK_TRY(files);
  report.json["files"] = boost::json::array(files->begin(), files->end());
  report.text += fmt::format("\nWrote {} to {}\n", fmt::join(*files, ", "), printable(options.export_folder.string()));
  return report;
}

Result<Report> show_disputes(const CycleOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);
  const std::set<uint64_t> numbers = options.number ? std::set{*options.number} : recent_cycles(*chain);

  boost::json::array disputes;
  std::string text;
  for (const uint64_t number : numbers) {
    const auto state = client::read_cycle(**node, number);
    CROSSCHECK_TRY(state);
    for (const v1::Dispute& dispute : state->disputes()) {
      disputes.emplace_back(dispute_json(number, dispute));
      text += fmt::format("Cycle {}, dispute {}: {}\n{}", number, dispute.number(),
                          dispute_summary(dispute, short_address), dispute_moves(dispute));
    }
    if (!state->disputes().empty() && !state->payments().empty()) {
      text += "\n" + payments_table(*state, short_address) + "\n";
    }
    if (state->cycle().cleared() && state->cycle().disputes() > 0) {
      text += fmt::format("Cycle {} had {}, now cleared from the state.\n", number,
                          counted(state->cycle().disputes(), "dispute"));
    }
  }
  return Report{{{"disputes", disputes}}, text.empty() ? "No disputes." : text};
}

}  // namespace

void add_cycle_commands(Command program) {
  auto cycle = program.add({"cycle", "Show a cycle: its stage, bids, committees, and who was paid or lost what",
                            "crosscheck cycle 1\ncrosscheck cycle 1 --export cycle-1"});
  auto& showing = with_options<CycleOptions>(cycle);
  cycle.number("number", showing.number, "By default, the one that is open for voting", 1);
  cycle.option("--export", showing.export_folder, "Write its matrix, folds and winning factors here").value_name("DIR");
  cycle.run([&showing] { return show_cycle(showing); });

  auto disputes = program.add({"disputes", "Show the disputes of running and recent cycles, move by move",
                               "crosscheck disputes\ncrosscheck disputes --cycle 1"});
  auto& listing = with_options<CycleOptions>(disputes);
  disputes.number("--cycle", listing.number, "Only this cycle's", 1);
  disputes.run([&listing] { return show_disputes(listing); });
}

}  // namespace crosscheck::cli
