#include "contracts/genesis.h"
#include "contracts/scoring/rules.h"
#include "core/transaction.h"

namespace crosscheck::contracts {

Verdict check_parameters(const v1::Parameters& parameters) {
  struct Bound {
    std::string_view name;
    uint64_t value;
    uint64_t least;
    uint64_t most;
  };
  const v1::Parameters& given = parameters;
  // A worker learns of a stage from the block that starts it, and its answer can only be in a later one.
  constexpr uint64_t least_blocks = 2;
  constexpr uint64_t most_blocks = UINT32_MAX;
  // A full block, with its certificates, must fit one message between peers.
  constexpr uint64_t most_block_bytes = 16U << 20U;
  constexpr uint64_t most_amount = Amount::tokens(1'000'000'000).units;
  constexpr uint64_t most_fee = Amount::tokens(1'000).units;
  for (const auto& [name, value, least, most] : std::initializer_list<Bound>{
           {"block_interval_ms", given.block_interval_ms(), 1, 600'000},
           {"transaction_lifetime", given.transaction_lifetime(), least_blocks, 100'000},
           {"max_block_bytes", given.max_block_bytes(), 2 * max_transaction_bytes, most_block_bytes},
           {"voting_blocks", given.voting_blocks(), least_blocks, most_blocks},
           {"reveal_blocks", given.reveal_blocks(), least_blocks, most_blocks},
           {"bid_blocks", given.bid_blocks(), least_blocks, most_blocks},
           {"open_blocks", given.open_blocks(), least_blocks, most_blocks},
           {"attest_blocks", given.attest_blocks(), least_blocks, most_blocks},
           {"salt_blocks", given.salt_blocks(), least_blocks, most_blocks},
           {"challenge_blocks", given.challenge_blocks(), least_blocks, most_blocks},
           {"move_blocks", given.move_blocks(), least_blocks, most_blocks},
           {"claim_wait_blocks", given.claim_wait_blocks(), least_blocks, most_blocks},
           {"withdrawal_blocks", given.withdrawal_blocks(), least_blocks, most_blocks},
           {"history_blocks", given.history_blocks(), 0, most_blocks},
           {"staker_pool", given.staker_pool(), 0, most_amount},
           {"max_yield", given.max_yield(), 0, scoring::full_grade},
           {"solver_reward", given.solver_reward(), 0, most_amount},
           {"attester_reward", given.attester_reward(), 0, most_amount},
           {"producer_bond", given.producer_bond(), 1, most_amount},
           {"bid_bond", given.bid_bond(), 1, most_amount},
           {"seat_bond", given.seat_bond(), 1, most_amount},
           {"challenge_bond", given.challenge_bond(), 1, most_amount},
           {"base_fee", given.base_fee(), 1, most_fee},
           {"unit_fee", given.unit_fee(), 0, most_fee},
           {"sample_price", given.sample_price(), 1, most_amount},
           {"free_samples", given.free_samples(), 0, 256},
           {"seats", given.seats(), 1, 64},
           {"max_attesters", given.max_attesters(), 1, 4096},
           {"max_producers", given.max_producers(), 1, 1000},
           {"epoch_blocks", given.epoch_blocks(), least_blocks, most_blocks / 2},
           {"evidence_blocks", given.evidence_blocks(), least_blocks, most_blocks},
           // Attendance is taken once an epoch, and a newcomer's first may end before any commit could show it.
           {"absence_blocks", given.absence_blocks(), uint64_t{2} * given.epoch_blocks(), most_blocks},
           {"scoring", static_cast<uint64_t>(given.scoring()), v1::Scoring_MIN, v1::Scoring_MAX},
           {"full_consistency", given.full_consistency(), given.scoring() == v1::SCORING_PAPER ? 1U : 0U, UINT64_MAX},
       }) {
    if (value < least || value > most) {
      return reject(Code::out_of_range, "{} is {}, and must be from {} to {}", name, value, least, most);
    }
  }

  // Each block looks at every running cycle, so their number must stay small.
  constexpr uint64_t most_overlap = 64;
  const uint64_t evaluation_blocks = uint64_t{given.reveal_blocks()} + given.bid_blocks() + given.open_blocks() +
                                     given.attest_blocks() + given.salt_blocks() + given.challenge_blocks();
  if (evaluation_blocks > most_overlap * given.voting_blocks()) {
    return reject(Code::out_of_range, "the stages from reveal to challenge may last at most {} times voting_blocks",
                  most_overlap);
  }
  return {};
}

}  // namespace crosscheck::contracts
