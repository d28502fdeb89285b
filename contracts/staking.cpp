#include "contracts/staking.h"

#include "contracts/bonds.h"
#include "contracts/commitments.h"
#include "contracts/participants.h"
#include "contracts/scoring/grade.h"
#include "contracts/vote_pages.h"

namespace crosscheck::contracts {
namespace {

/// With no more, the sums of an honest error tree cannot overflow.
constexpr uint64_t max_matrix_votes = uint64_t{1} << 30U;

std::vector<scoring::Cell> close_row(StateDraft& state, uint64_t cycle, const Address& voter) {
  v1::Account account = tables::accounts.get(state, voter);
  if (account.voter().cycle() == cycle) {
    VoteBook book(state, voter, *account.mutable_voter());
    book.file();
    book.save();
    tables::accounts.put(state, voter, account);
  }
  return read_row(state, cycle, voter);
}

void add_to_matrix(Call& call, v1::Cycle& cycle, const Address& voter, Amount stake,
                   std::span<const scoring::Cell> cells) {
  const auto summary = scoring::RowSummary::of(stake, cells);
  v1::Row row;
  row.set_voter(voter.str());
  row.set_stake(stake.units);
  row.set_votes(summary.votes);
  row.set_vote_sum(summary.vote_sum);
  row.set_vote_square_sum(summary.vote_square_sum);
  tables::rows.put(call.state, cycle.number(), cycle.rows(), row);

  cycle.set_rows(cycle.rows() + 1);
  cycle.set_votes(cycle.votes() + summary.votes);
  cycle.set_total_stake((Amount{cycle.total_stake()} + stake).units);
  cycle.set_lambda_sum(cycle.lambda_sum() + scoring::lambda_term(stake, summary.votes));
  cycle.set_matrix_digest(scoring::extend_matrix_digest(cycle.matrix_digest(), voter, stake, cells).str());
  save(call, cycle);
}

}  // namespace

Verdict apply(const v1::CommitStake& commit, Call& call) {
  CROSSCHECK_TRY(cycle_in_stage(call, commit.cycle(), v1::STAGE_VOTING));
  v1::Participant participant = enlist(call.state, commit.cycle(), call.sender);
  participant.set_commitment(commit.commitment());
  tables::participants.put(call.state, commit.cycle(), call.sender, participant);
  return {};
}

Verdict apply(const v1::RevealStake& reveal, Call& call) {
  auto cycle = cycle_in_stage(call, reveal.cycle(), v1::STAGE_REVEAL);
  CROSSCHECK_TRY(cycle);
  const Address voter = Address::of(reveal.account());
  const Amount stake{reveal.amount()};
  v1::Participant participant = tables::participants.get(call.state, reveal.cycle(), voter);
  if (participant.commitment().empty()) {
    return reject(Code::not_found, "this account committed no stake in cycle {}", reveal.cycle());
  }
  if (participant.revealed()) return reject(Code::already_done, "this stake is revealed already");
  if (participant.commitment() != stake_commitment(call.chain_id, reveal).view()) {
    return reject(Code::wrong_secret, "this amount and secret are not the ones that were committed");
  }
  CROSSCHECK_TRY(raise_deposit(call.state, voter, v1::ROLE_STAKER, stake));

  // The voter is listed already, so filing its votes leaves the cycle's record as it was read.
  const std::vector<scoring::Cell> cells = close_row(call.state, reveal.cycle(), voter);
  if (cells.size() >= scoring::min_row_votes && cycle->votes() + cells.size() <= max_matrix_votes) {
    participant.set_row(cycle->rows());
    add_to_matrix(call, *cycle, voter, stake, cells);
  }
  participant.set_revealed(true);
  tables::participants.put(call.state, reveal.cycle(), voter, participant);
  return {};
}

}  // namespace crosscheck::contracts
