#include "workers/staker_service.h"

#include <spdlog/spdlog.h>

#include "client/drafts.h"
#include "client/queries.h"
#include "contracts/commitments.h"
#include "contracts/stake_means.h"

namespace crosscheck::workers {

Verdict StakerService::attend(const EarlyScene& scene) {
  if (scene.plan.node_is_behind()) return {};
  const uint64_t cycle = scene.cycle.number();
  const auto participant = client::participant_of(scene.node, cycle, scene.key.address());
  CROSSCHECK_TRY(participant);
  const bool is_voting = scene.cycle.stage() == v1::STAGE_VOTING;

  if (participant->commitment().empty()) {
    // From the first vote on, since the tenth may come in the last block.
    if (!is_voting || scene.plan.account().votes_this_cycle() == 0) return {};
    CROSSCHECK_TRY(contracts::check_stake_means(scene.plan.account().account(), amount_));
    scene.plan.send(client::commit_stake_message(scene.key, scene.chain_id, cycle, amount_));
  } else if (is_voting) {
    if (std::exchange(logged_commitment_, cycle) != cycle) spdlog::info("staker: committed in cycle {}", cycle);
  } else if (!participant->revealed()) {
    const auto opening = contracts::recover_stake_opening(scene.key, scene.chain_id, cycle, participant->commitment());
    if (!opening) return reject(Code::wrong_secret, "another wallet committed in cycle {}: reveal from there", cycle);
    scene.plan.send(client::reveal_stake_message(*opening));
  } else if (cycle > logged_reveal_) {
    logged_reveal_ = cycle;
    spdlog::info("staker: revealed in cycle {}, {}", cycle,
                 participant->has_row() ? "and will be graded" : "with too few new votes to be graded");
  }
  return {};
}

}  // namespace crosscheck::workers
