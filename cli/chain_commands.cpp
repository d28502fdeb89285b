#include "cli/chain_reports.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/voter_standing.h"

namespace crosscheck::cli {
namespace {

Result<Report> show_status(const AccountOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  const auto status = (*node)->call(v1::GetStatusRequest());
  CROSSCHECK_TRY(status);
  const auto chain = (*node)->call(v1::GetChainRequest());
  CROSSCHECK_TRY(chain);

  const std::string state_root = to_hex(status->state_root());
  std::vector<std::vector<std::string>> rows{
      {"Chain", status->chain_id()},
      {"Height", fmt::format("{}{}", status->height(), status->catching_up() ? " (catching up)" : "")},
      {"State root", state_root},
      {"Peers", std::to_string(status->peers())},
      {"Waiting", counted(status->mempool_transactions(), "transaction")}};
  const std::vector<v1::Cycle> running = running_cycles(*chain);
  boost::json::array cycles;
  for (const v1::Cycle& cycle : running) {
    cycles.push_back({{"cycle", cycle.number()}, {"stage", words(cycle.stage())}, {"deadline", cycle.deadline()}});
    rows.push_back({fmt::format("Cycle {}", cycle.number()), stage_text(*chain, cycle)});
  }
  // A home with no keys still has a status.
  const auto owner = options.address_of_owner();
  if (!options.owner.empty() || !options.key_name.empty()) CROSSCHECK_TRY(owner);
  boost::json::value voter;
  if (owner) {
    auto standing = voter_standing(**node, *chain, *owner);
    CROSSCHECK_TRY(standing);
    voter = standing->json;
    std::ranges::move(standing->rows, std::back_inserter(rows));
  }
  // Some cycle is always open for voting, so the stage worth telling is that of the one before, while it runs.
  const v1::Cycle& leading = running[running.size() - std::min<size_t>(running.size(), 2)];
  return Report{{{"height", status->height()},
                 {"state_root", state_root},
                 {"cycle", leading.number()},
                 {"stage", words(leading.stage())},
                 {"voting_cycle", chain->voting_cycle()},
                 {"cycles", cycles},
                 {"voter", voter},
                 {"chain_id", status->chain_id()},
                 {"catching_up", status->catching_up()},
                 {"peers", status->peers()},
                 {"mempool_transactions", status->mempool_transactions()}},
                table(rows)};
}

struct BlockOptions : NodeOptions {
  uint64_t height = 0;
};

Result<Report> show_block(const BlockOptions& options) {
  const auto node = options.connect();
  CROSSCHECK_TRY(node);
  v1::GetBlockRequest request;
  request.set_height(options.height);
  const auto block = (*node)->call(request);
  CROSSCHECK_TRY(block);

  boost::json::array transactions;
  for (const Bytes& id : block->transaction_ids()) transactions.emplace_back(to_hex(id));
  return Report{{{"height", options.height},
                 {"hash", to_hex(block->hash())},
                 {"state_root", to_hex(block->state_root())},
                 {"parent", to_hex(block->header().parent())},
                 {"time_ms", block->header().time_ms()},
                 {"transactions", transactions}},
                table({{"Block", std::to_string(options.height)},
                       {"Hash", to_hex(block->hash())},
                       {"State root", to_hex(block->state_root())},
                       {"Holds", counted(transactions.size(), "transaction")}})};
}

}  // namespace

void add_chain_commands(Command program) {
  auto status = program.add({"status", "Show a node's height, the running cycles, and what you should do next",
                             "crosscheck status --node 127.0.0.1:7601"});
  status.run([&options = with_options<AccountOptions>(status)] { return show_status(options); });

  auto block = program.add({"block", "Show a block", "crosscheck block 12"});
  auto& options = with_options<BlockOptions>(block);
  block.number("height", options.height, "The block's height").required();
  block.run([&options] { return show_block(options); });
}

}  // namespace crosscheck::cli
