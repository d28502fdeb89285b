#include <spdlog/spdlog.h>

#include <charconv>

#include "cli/commands.h"
#include "cli/logging.h"
#include "cli/new_home.h"
#include "cli/progress_bar.h"
#include "cli/stop_signal.h"
#include "node/snapshot/join.h"

namespace crosscheck::cli {
namespace {

struct JoinOptions : NewHomeOptions {
  std::string trusted;
  std::optional<uint32_t> keep_blocks;
  bool start = false;
  LogOptions log;
};

Result<node::TrustedHeader> parse_trusted_header(std::string_view text) {
  uint64_t height = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), height);
  const std::string_view rest(end, text.end());
  const auto hash = Hash::parse(rest.starts_with(':') ? from_hex(rest.substr(1)).value_or("") : "");
  if (error != std::errc() || !hash) {
    return reject(Code::malformed, "--trust must be HEIGHT:HASH, with the 64 hex digits that `crosscheck block` shows");
  }
  return node::TrustedHeader{{height}, *hash};
}

/// A home that an earlier run made takes the new options on top of its own.
Result<node::Config> make_or_update_home(const JoinOptions& options) {
  const node::Home& home = options.home;
  const bool is_new = !std::filesystem::exists(home.genesis_file());
  if (is_new && options.genesis_file.empty()) {
    return reject(Code::not_found, "{} is not a node's home yet: give the chain's --genesis", home.root.string());
  }
  const auto before = is_new ? node::Config::defaults(false) : node::read_config(home);
  CROSSCHECK_TRY(before);
  auto config = options.applied_to(*before);
  CROSSCHECK_TRY(config);
  config->store.keep_blocks = options.keep_blocks.value_or(config->store.keep_blocks);
  if (!options.trusted.empty() && config->peers.persistent.empty() && config->peers.seeds.empty()) {
    return reject(Code::malformed, "a snapshot must come from somewhere: give a --seed or a --peer");
  }
  if (is_new) {
    CROSSCHECK_TRY(check_home_unused(home));
    CROSSCHECK_TRY(write_follower_home(options, *config));
    return config;
  }
  if (!options.genesis_file.empty()) {
    const auto given = node::read_genesis_file(options.genesis_file);
    CROSSCHECK_TRY(given);
    const auto own = node::read_genesis(home);
    CROSSCHECK_TRY(own);
    if (given->SerializeAsString() != own->SerializeAsString()) {
      return reject(Code::already_done, "{} has another genesis, and nothing was changed: choose another --home",
                    home.root.string());
    }
  }
  if (*config != *before) CROSSCHECK_TRY(node::write_config(home, *config));
  return config;
}

Result<node::Joined> join_with_progress(const node::Home& home, const node::TrustedHeader& trusted) {
  using Stage = node::JoinProgress::Stage;
  // Each connection would break the bar with a line of its own.
  spdlog::set_level(spdlog::level::warn);
  ProgressBar bar;
  const std::stop_token stop = stop_on_signals();
  return node::join_from_snapshot(home, trusted, [&](const node::JoinProgress& now) {
    if (stop.stop_requested()) throw std::runtime_error("stopped; run this again to go on from here");
    if (now.stage == Stage::finding) return bar.show("Looking for a snapshot", 0, 0);
    bar.show(fmt::format("{:9} snapshot {}", now.stage == Stage::fetching ? "Fetching" : "Restoring", now.height.value),
             now.pieces_done, now.pieces);
  });
}

Result<Report> run_join(const JoinOptions& options) {
  CROSSCHECK_TRY(options.log.apply());
  const auto trusted = parse_trusted_header(options.trusted);
  if (!options.trusted.empty()) CROSSCHECK_TRY(trusted);
  const auto config = make_or_update_home(options);
  CROSSCHECK_TRY(config);
  // So one command line can start the node every time.
  const bool has_started_before = options.start && std::filesystem::exists(options.home.store_folder());
  std::optional<node::Joined> joined;
  if (trusted && !has_started_before) {
    const auto result = join_with_progress(options.home, *trusted);
    CROSSCHECK_TRY(result);
    joined = *result;
  }
  if (options.start) return run_node_in(options.home);

  auto report =
      home_report(options.home, *config,
                  joined ? fmt::format("This node starts from the snapshot of height {}.", joined->height.value)
                         : "This node fetches every block that it lacks from its peers.");
  CROSSCHECK_TRY(report);
  report->json["snapshot"] = nullptr;
  if (joined) {
    report->json["snapshot"] = boost::json::object{
        {"height", joined->height.value}, {"state_root", joined->state_root.hex()}, {"bytes", joined->snapshot_bytes}};
  }
  return report;
}

}  // namespace

void add_join_command(Command program) {
  auto command = program.add(
      {"join", "Make a node's home for a chain that is running, from its first block or from a snapshot",
       "crosscheck join --home mynode --genesis genesis.toml --seed NODE_ID@HOST:7600 --start\n"
       "crosscheck join --home mynode --genesis genesis.toml --peer NODE_ID@HOST:7600 --trust HEIGHT:HASH"});
  auto& options = with_options<JoinOptions>(command);
  command.option("--genesis", options.genesis_file, "The chain's genesis file").value_name("FILE");
  command
      .option("--trust", options.trusted,
              "Start from a snapshot below this recent block, whose hash you have from someone you trust")
      .value_name("HEIGHT:HASH");
  command.number("--keep-blocks", options.keep_blocks, "Prune older blocks; by default the node keeps all");
  command.flag("--start", options.start, "Then run the node");
  options.log.declare(command);
  command.run([&options] { return run_join(options); });
}

}  // namespace crosscheck::cli
