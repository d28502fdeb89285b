#include "contracts/call.h"

namespace crosscheck::contracts {
namespace {

uint32_t stage_blocks(const v1::Parameters& parameters, v1::Stage stage) {
  switch (stage) {
    case v1::STAGE_VOTING:
      return parameters.voting_blocks();
    case v1::STAGE_REVEAL:
      return parameters.reveal_blocks();
    case v1::STAGE_BID:
      return parameters.bid_blocks();
    case v1::STAGE_OPEN:
      return parameters.open_blocks();
    case v1::STAGE_ATTEST:
      return parameters.attest_blocks();
    case v1::STAGE_SALT:
      return parameters.salt_blocks();
    case v1::STAGE_CHALLENGE:
      return parameters.challenge_blocks();
    default:
      return parameters.claim_wait_blocks();
  }
}

}  // namespace

Result<v1::Cycle> cycle_in_stage(const Context& context, uint64_t number, v1::Stage stage) {
  auto cycle = tables::cycles.find(context.state, number);
  if (!cycle)
    return reject(Code::not_found, "there is no cycle {}; voting is open in {}", number, context.voting_cycle);
  if (cycle->stage() != stage) {
    return reject(Code::wrong_stage, "this needs the {} stage, and cycle {} is at: {}", words(stage), number,
                  words(cycle->stage()));
  }
  if (!has_ended(*cycle) && context.height.value > cycle->deadline()) {
    return reject(Code::too_late, "the {} stage of cycle {} closed at height {}", words(stage), number,
                  cycle->deadline());
  }
  return std::move(*cycle);
}

void begin_stage(const Context& context, v1::Cycle& cycle, v1::Stage stage) {
  cycle.set_stage(stage);
  cycle.set_deadline((context.height + stage_blocks(cycle.parameters(), stage)).value);
}

}  // namespace crosscheck::contracts
