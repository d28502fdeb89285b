#pragma once

#include "contracts/state.h"
#include "core/transaction.h"
#include "crosscheck/v1/genesis.pb.h"

namespace crosscheck::contracts {

struct Context;
struct Call;

inline constexpr int max_messages = 1024;
inline constexpr int max_ballot_votes = 256;

/// Blocks take transactions in this order.
enum class Lane : uint8_t {
  /// Free: a move that the judge is waiting for, or evidence against a producer.
  move,
  /// Paid, and has a deadline.
  deadline,
  /// Paid; best fee per byte first.
  ordinary,
  /// Free: a claim with its proof.
  claim,
};

inline bool is_free(Lane lane) { return lane == Lane::move || lane == Lane::claim; }

Lane lane_of(const v1::Message& message);
/// Only ordinary messages may share a transaction.
Lane lane_of(const v1::TransactionBody& body);

/// What a transaction outside the ordinary lane competes for. Of those with one slot, at most one can succeed.
std::optional<Hash> slot_of(const Transaction& transaction);

/// Everything that can be checked without the state or the signature. Safe on any thread.
Verdict check_form(const Transaction& transaction);

/// Decides whether transactions that passed check_form could go in the block after `state`. It changes nothing, and
/// leaves replays to the caller. It is good until the state changes.
class Admission {
 public:
  explicit Admission(const StateReader& state);

  /// Expiry and the size of the fee, with no read of the state.
  Verdict check_terms(const Transaction& transaction) const;
  /// The terms, and that the sender can pay the fee on top of `pending_fees`. Cheap.
  Verdict check_fee(const Transaction& transaction, Amount pending_fees = {}) const;
  /// All that, and runs the messages.
  Verdict dry_run(const Transaction& transaction, Amount pending_fees = {}) const;
  /// What a mempool asks: a dry run, so that a transaction that would fail costs its sender nothing. Ballots are too
  /// many to run twice, so it is spared those whose sender could pay even if each vote opened a column.
  Verdict admit(const Transaction& transaction, Amount pending_fees) const;

 private:
  friend class BlockExecution;

  Context context_for(StateDraft& draft) const;
  Call call_for(StateDraft& draft, const Transaction& transaction) const;

  const StateReader* state_;
  std::string chain_id_;
  v1::Parameters parameters_;
  Height height_;
  uint64_t voting_cycle_;
};

}  // namespace crosscheck::contracts
