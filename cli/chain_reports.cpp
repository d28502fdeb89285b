#include "cli/chain_reports.h"

#include "contracts/stages.h"

namespace crosscheck::cli {

Report final_report(const client::Final& final, std::string_view what) {
  return {{{"tx", final.id.hex()}, {"height", final.height.value}},
          fmt::format("{}\nFinal in block {}, as transaction {}\n", what, final.height.value, final.id.hex())};
}

std::string deadline_text(const v1::GetChainResponse& chain, uint64_t height) {
  const uint64_t blocks = height - std::min(height, chain.height());
  const std::chrono::milliseconds left(blocks * chain.parameters().block_interval_ms());
  return fmt::format("block {}, in about {}", height, duration_text(left));
}

std::string stage_text(const v1::GetChainResponse& chain, const v1::Cycle& cycle) {
  if (cycle.stage() == v1::STAGE_UNPAID) return "ended unpaid: " + cycle.unpaid_because();
  if (cycle.stage() == v1::STAGE_SETTLED) return fmt::format("settled by bid {}", cycle.winning_bid());
  if (chain.height() >= cycle.deadline()) return "challenge, waiting for " + counted(cycle.open_disputes(), "dispute");
  return fmt::format("{}, until {}", words(cycle.stage()), deadline_text(chain, cycle.deadline()));
}

uint64_t reveal_deadline(const v1::Cycle& cycle) {
  return cycle.deadline() + (cycle.stage() == v1::STAGE_VOTING ? cycle.parameters().reveal_blocks() : 0);
}

std::string when_to_reveal(const v1::GetChainResponse& chain, const v1::Cycle& cycle) {
  const std::string start =
      cycle.stage() == v1::STAGE_VOTING ? fmt::format("after {}, and", deadline_text(chain, cycle.deadline())) : "now,";
  return fmt::format("run `crosscheck stake --reveal` {} by {}", start, deadline_text(chain, reveal_deadline(cycle)));
}

std::vector<v1::Cycle> running_cycles(const v1::GetChainResponse& chain) {
  std::vector<v1::Cycle> running;
  for (const v1::Cycle& cycle : chain.cycles()) {
    if (!contracts::has_ended(cycle)) running.push_back(cycle);
  }
  if (running.empty()) throw std::runtime_error("the node knows of no cycle that is open for voting: try another");
  std::ranges::sort(running, {}, &v1::Cycle::number);
  return running;
}

std::set<uint64_t> recent_cycles(const v1::GetChainResponse& chain) {
  constexpr uint64_t count = 32;
  std::set<uint64_t> numbers;
  for (const v1::Cycle& cycle : chain.cycles()) numbers.insert(cycle.number());
  for (uint64_t back = 0; back < std::min(count, chain.voting_cycle()); ++back)
    numbers.insert(chain.voting_cycle() - back);
  return numbers;
}

Result<std::optional<std::pair<v1::Cycle, v1::GetParticipantResponse>>> stake_in_cycle(client::NodeApi& node,
                                                                                       uint64_t number,
                                                                                       const Address& account) {
  v1::GetParticipantRequest request;
  request.set_address(account.str());
  request.set_cycle(number);
  auto part = node.call(request);
  CROSSCHECK_TRY(part);
  if (part->participant().commitment().empty()) return std::nullopt;
  v1::GetCycleRequest summary;
  summary.set_cycle(number);
  const auto cycle = node.call(summary);
  CROSSCHECK_TRY(cycle);
  // A reveal in the block between the two answers would look like one that was missed.
  if (cycle->height() != part->height()) part = node.call(request);
  CROSSCHECK_TRY(part);
  return std::pair(cycle->cycle(), std::move(*part));
}

Result<std::vector<std::pair<v1::Cycle, v1::GetParticipantResponse>>> recent_stakes(client::NodeApi& node,
                                                                                    const v1::GetChainResponse& chain,
                                                                                    const Address& account) {
  std::vector<std::pair<v1::Cycle, v1::GetParticipantResponse>> stakes;
  for (const uint64_t number : recent_cycles(chain)) {
    auto stake = stake_in_cycle(node, number, account);
    CROSSCHECK_TRY(stake);
    if (*stake) stakes.push_back(std::move(**stake));
  }
  return stakes;
}

}  // namespace crosscheck::cli
