#include "cli/commands.h"
#include "cli/options.h"
#include "cli/repair_progress.h"

namespace crosscheck::cli {
namespace {

struct VerifyStoreOptions : HomeOptions {
  std::filesystem::path scratch;
};

struct DiffStoresOptions {
  node::Home first;
  node::Home second;
};

struct RollbackOptions : HomeOptions {
  std::optional<uint64_t> target;
};

void report_findings(Report& report, std::string_view name, const node::Findings& findings, std::string_view heading) {
  boost::json::array keys;
  std::vector<std::vector<std::string>> rows;
  for (const node::Finding& finding : findings.listed) {
    keys.push_back(boost::json::object{{"table", finding.table}, {"key", finding.key}, {"problem", finding.problem}});
    rows.push_back({finding.table, finding.key, finding.problem});
  }
  report.json[name] = std::move(keys);
  report.json[fmt::format("{}_count", name)] = findings.count;
  if (findings.count == 0) return;
  if (findings.count > rows.size())
    rows.push_back({"...", fmt::format("and {} more", findings.count - rows.size()), ""});
  report.text += fmt::format("\n{} ({}):\n{}", heading, counted(findings.count, "key"), table(rows));
  if (report.text.ends_with('\n')) report.text.pop_back();
}

void report_bad_block(Report& report, const std::optional<node::BadHeight>& bad) {
  report.json["bad_block"] = nullptr;
  if (!bad) return;
  report.json["bad_block"] = boost::json::object{{"height", bad->height.value}, {"cause", bad->cause}};
  report.text += fmt::format("\nBlock {} is bad: {}.", bad->height.value, bad->cause);
}

Result<Report> run_verify(const VerifyStoreOptions& options) {
  const auto scratch = options.scratch.empty() ? std::filesystem::temp_directory_path() : options.scratch;
  const auto found = node::verify_store(options.home, scratch, repair_progress());
  CROSSCHECK_TRY(found);
  Report report{{{"sound", found->sound()},
                 {"height", found->height.value},
                 {"state_root", found->state_root.hex()},
                 {"first_wrong_result", nullptr}},
                fmt::format("The blocks verify up to height {}, with the state root {}.", found->height.value,
                            found->state_root.hex()),
                found->sound() ? 0 : 1};
  report.json["snapshot_height"] = found->base.value;
  if (found->base.value > 0) {
    report.text += fmt::format("\nThe first blocks are not held, so the replay began at the snapshot of height {}.",
                               found->base.value);
  }
  if (const auto height = found->first_wrong_result) {
    report.json["first_wrong_result"] = height->value;
    report.text += fmt::format("\nThe store's roots first differ from the replay's at height {}.", height->value);
  }
  report_bad_block(report, found->bad_block);
  report_findings(report, "damaged", found->damage, "Damaged");
  report.text += found->sound()
                     ? "\nThe store is sound."
                     : fmt::format("\nRepair it with `crosscheck rollback --home {}`.", options.home.root.string());
  return report;
}

Result<Report> run_diff(const DiffStoresOptions& options) {
  const auto found = node::diff_stores(options.first, options.second, repair_progress());
  CROSSCHECK_TRY(found);
  const bool same = found->keys.count == 0;
  Report report{{{"same", same}, {"height", found->height.value}},
                fmt::format("The stores {} at height {}.", same ? "agree" : "differ", found->height.value),
                same ? 0 : 1};
  report.json["first_height"] = found->first.value;
  if (found->first.value > 1) {
    report.text += fmt::format("\nBlocks below {} are not held by both, and were not compared.", found->first.value);
  }
  report_findings(report, "different", found->keys, "Different");
  return report;
}

Result<Report> run_rollback(const RollbackOptions& options) {
  const auto target = options.target ? std::optional(Height{*options.target}) : std::nullopt;
  const auto done = node::roll_back_store(options.home, target, repair_progress());
  CROSSCHECK_TRY(done);
  Report report{
      {{"height", done->height.value}, {"state_root", done->state_root.hex()}, {"replaced", done->replaced.string()}},
      fmt::format("Rebuilt the store up to height {}, with the state root {}.", done->height.value,
                  done->state_root.hex())};
  report.json["snapshot_height"] = done->base.value;
  if (done->base.value > 0) {
    report.text +=
        fmt::format("\nIt starts from the snapshot of height {}, and holds no earlier block.", done->base.value);
  }
  report_bad_block(report, done->bad_block);
  report_findings(report, "lost", done->lost, "Not kept");
  report.text += fmt::format("\nStart the node. Once it has caught up from its peers, delete the old store, {}.",
                             done->replaced.string());
  return report;
}

}  // namespace

void add_store_commands(Command program) {
  auto verify =
      program.add({"verify", "Replay a store's blocks and name any damage", "crosscheck verify --home mynode"});
  auto& verify_options = with_options<VerifyStoreOptions>(verify);
  verify.option("--scratch", verify_options.scratch,
                "A folder with room for a copy of the store; by default, the temporary one");
  verify.run([&verify_options] { return run_verify(verify_options); });

  auto diff = program.add({"diff", "Name the keys where two stores differ", "crosscheck diff mynode othernode"});
  auto& diff_options = diff.keep<DiffStoresOptions>();
  diff.option("home_a", diff_options.first.root, "One node's home").required();
  diff.option("home_b", diff_options.second.root, "The other's").required();
  diff.run([&diff_options] { return run_diff(diff_options); });

  auto rollback = program.add({"rollback", "Rebuild a store from its own blocks",
                               "crosscheck rollback --home mynode\ncrosscheck rollback --home mynode --to 1200"});
  auto& rollback_options = with_options<RollbackOptions>(rollback);
  rollback.number("--to", rollback_options.target, "The last block to keep; by default, the last that verifies")
      .value_name("HEIGHT");
  rollback.run([&rollback_options] { return run_rollback(rollback_options); });
}

}  // namespace crosscheck::cli
