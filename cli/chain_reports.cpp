#include "cli/chain_reports.h"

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

std::vector<v1::Cycle> running_cycles(const v1::GetChainResponse& chain) {
  std::vector<v1::Cycle> running;
  for (const v1::Cycle& cycle : chain.cycles()) {
    if (cycle.stage() != v1::STAGE_SETTLED && cycle.stage() != v1::STAGE_UNPAID) running.push_back(cycle);
  }
  if (running.empty()) throw std::runtime_error("the node knows of no cycle that is open for voting: try another");
  std::ranges::sort(running, {}, &v1::Cycle::number);
  return running;
}

}  // namespace crosscheck::cli
