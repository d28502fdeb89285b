#include "contracts/admission.h"

#include "contracts/dispatch.h"
#include "contracts/fees.h"
#include "contracts/ledger.h"

namespace crosscheck::contracts {

Admission::Admission(const StateReader& state) : state_(&state) {
  v1::Chain chain = tables::chain.get(state);
  const v1::Progress progress = tables::progress.get(state);
  chain_id_ = chain.chain_id();
  parameters_ = std::move(*chain.mutable_parameters());
  height_ = Height{progress.height()} + 1;
  voting_cycle_ = progress.voting_cycle();
}

Context Admission::context_for(StateDraft& draft) const {
  return {draft, chain_id_, parameters_, height_, voting_cycle_, {}};
}

Call Admission::call_for(StateDraft& draft, const Transaction& transaction) const {
  return {context_for(draft), transaction.sender(), minimum_fee(parameters_, transaction.body()), {}};
}

Verdict Admission::check_terms(const Transaction& transaction) const {
  if (transaction.expiry() < height_) {
    return reject(Code::expired, "the transaction expired at height {}, and the next block is {}: sign it again",
                  transaction.expiry().value, height_.value);
  }
  if (transaction.expiry() >= height_ + parameters_.transaction_lifetime()) {
    return reject(Code::expiry_too_far, "the transaction's expiry, height {}, is more than {} blocks away",
                  transaction.expiry().value, parameters_.transaction_lifetime());
  }
  if (const Amount least = minimum_fee(parameters_, transaction.body()); transaction.fee() < least) {
    return reject(Code::fee_too_low, "the fee of {} is too low: this transaction needs {}", transaction.fee().text(),
                  least.text());
  }
  return {};
}

Verdict Admission::check_fee(const Transaction& transaction, Amount pending_fees) const {
  CROSSCHECK_TRY(check_terms(transaction));
  if (transaction.fee() == Amount{}) return {};
  v1::Account account = tables::accounts.get(*state_, transaction.sender());
  CROSSCHECK_TRY(debit(account, pending_fees, "the fees of its pending transactions"));
  return debit(account, transaction.fee(), "the fee");
}

Verdict Admission::dry_run(const Transaction& transaction, Amount pending_fees) const {
  CROSSCHECK_TRY(check_terms(transaction));
  StateDraft draft(*state_);
  if (transaction.fee() > Amount{}) {
    CROSSCHECK_TRY(debit(draft, transaction.sender(), pending_fees, "the fees of its pending transactions"));
    CROSSCHECK_TRY(debit(draft, transaction.sender(), transaction.fee(), "the fee"));
  }
  Call call = call_for(draft, transaction);
  return run_messages(transaction, call);
}

Verdict Admission::admit(const Transaction& transaction, Amount pending_fees) const {
  Amount most_for_columns;
  for (const v1::Message& message : transaction.body().messages()) {
    if (!message.has_ballot()) return dry_run(transaction, pending_fees);
    most_for_columns += Amount{parameters_.base_fee()} * message.ballot().votes_size();
  }
  if (check_fee(transaction, pending_fees + most_for_columns)) return {};
  return dry_run(transaction, pending_fees);
}

}  // namespace crosscheck::contracts
