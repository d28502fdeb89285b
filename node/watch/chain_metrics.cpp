#include "node/watch/chain_metrics.h"

#include <algorithm>

#include "contracts/tables.h"
#include "contracts/views.h"

namespace crosscheck::node {
namespace {

void add_cycle_metrics(MetricList& metrics, const Snapshot& state) {
  const v1::Progress progress = contracts::tables::progress.get(state);
  const v1::Cycle voting = contracts::tables::cycles.get(state, progress.voting_cycle());
  metrics.gauge("crosscheck_voting_cycle", "The cycle that is open for voting", voting.number());
  metrics.gauge("crosscheck_voting_deadline_height", "Its last block of voting", voting.deadline());

  std::map<v1::Stage, uint32_t> stages;
  uint64_t disputes = 0;
  uint64_t open_disputes = 0;
  for (const uint64_t number : progress.running_cycles()) {
    const v1::Cycle cycle = contracts::tables::cycles.get(state, number);
    ++stages[cycle.stage()];
    disputes += cycle.disputes();
    open_disputes += cycle.open_disputes();
  }
  for (int number = v1::STAGE_REVEAL; number <= v1::STAGE_CHALLENGE; ++number) {
    const auto stage = static_cast<v1::Stage>(number);
    metrics.gauge("crosscheck_cycles", "Cycles that are being evaluated, by stage", stages[stage],
                  {{"stage", label_of(words(stage))}});
  }
  metrics.gauge("crosscheck_disputes", "Disputes and samples in those cycles", disputes);
  metrics.gauge("crosscheck_open_disputes", "Those that are still being played", open_disputes);

  v1::Cycle ended;
  if (!progress.ended_cycles().empty()) ended = contracts::tables::cycles.get(state, *progress.ended_cycles().rbegin());
  metrics.gauge("crosscheck_ended_cycle", "The latest cycle to end, or 0", ended.number());
  metrics.gauge("crosscheck_ended_cycle_voters", "The voters in its matrix", ended.rows());
  metrics.gauge("crosscheck_ended_cycle_settled", "1 if a bid won it", ended.stage() == v1::STAGE_SETTLED);
}

}  // namespace

std::string label_of(std::string words) {
  std::ranges::replace(words, ' ', '_');
  return words;
}

void add_chain_metrics(MetricList& metrics, const Snapshot& state) {
  const v1::Chain chain = contracts::chain_of(state);
  metrics.gauge("crosscheck_chain_info", "The chain, and the protocol that this program speaks", 1,
                {{"chain_id", chain.chain_id()}, {"protocol_version", std::to_string(protocol_version)}});
  metrics.gauge("crosscheck_height", "The latest final block", state.height().value);
  metrics.gauge("crosscheck_block_timestamp_seconds", "That block's time", state.block().header().time_ms() / 1e3);
  metrics.gauge("crosscheck_target_block_interval_seconds", "The time that the chain aims to have between blocks",
                chain.parameters().block_interval_ms() / 1e3);
  metrics.gauge("crosscheck_producers", "The producers of the next block",
                contracts::producers_of(state).producers_size());
  const v1::Upgrade upgrade = contracts::tables::governance.get(state).upgrade();
  metrics.gauge("crosscheck_upgrade_height", "The block from which this program is too old, or 0",
                upgrade.protocol_version() > protocol_version ? upgrade.height() : 0);
  add_cycle_metrics(metrics, state);
}

}  // namespace crosscheck::node
