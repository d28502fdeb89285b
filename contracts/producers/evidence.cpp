#include "contracts/producers/evidence.h"

#include "contracts/ledger.h"
#include "contracts/producers/roster.h"
#include "core/statement_digest.h"

namespace crosscheck::contracts {
namespace {

Verdict check_conflict(const v1::Evidence& evidence, std::string_view chain_id) {
  const v1::SignedStatement& first = evidence.first();
  const v1::SignedStatement& second = evidence.second();
  const Hash first_digest = statement_digest(first, chain_id);
  const Hash second_digest = statement_digest(second, chain_id);
  if (first.height() != second.height() || first.round() != second.round() || first.step() != second.step() ||
      first_digest == second_digest) {
    return reject(Code::bad_proof, "the two statements do not conflict");
  }
  const Address key = Address::of(evidence.key());
  if (!verify(key, first_digest, Signature::of(first.signature())) ||
      !verify(key, second_digest, Signature::of(second.signature()))) {
    return reject(Code::bad_proof, "the key did not sign both statements on this chain");
  }
  return {};
}

void slash(Call& call, const Address& owner, v1::Account account) {
  v1::Deposit& bond = *account.mutable_producer();
  const Amount from_bond = Amount{bond.amount()}.scaled(1, 10);
  const Amount from_leaving = Amount{bond.leaving()}.scaled(1, 10);
  bond.set_amount(bond.amount() - from_bond.units);
  bond.set_leaving(bond.leaving() - from_leaving.units);
  tables::accounts.put(call.state, owner, account);
  burn(call.state, from_bond + from_leaving);

  v1::Payment& payment = *call.events.emplace_back().mutable_payment();
  payment.set_account(owner.str());
  payment.set_role(v1::ROLE_PRODUCER);
  payment.set_reason(v1::REASON_DOUBLE_SIGNATURE);
  payment.set_lost((from_bond + from_leaving).units);
}

}  // namespace

Verdict apply(const v1::Evidence& evidence, Call& call) {
  const Address key = Address::of(evidence.key());
  const Height height{evidence.first().height()};
  const v1::ProducerKey record = tables::producer_keys.get(call.state, key);
  if (height.value > record.chosen_until()) {
    return reject(Code::not_found, "the key {} is no producer at height {}", key.hex(), height.value);
  }
  if (record.status() == v1::PRODUCER_STATUS_BANNED) return reject(Code::already_done, "the key is banned already");
  const Address owner = Address::of(record.account());
  v1::Account account = tables::accounts.get(call.state, owner);
  if (height + call.parameters.evidence_blocks() < call.height || account.producer_key() != key.view() ||
      !account.has_producer()) {
    return reject(Code::too_late, "evidence from height {} is too old", height.value);
  }
  CROSSCHECK_TRY(check_conflict(evidence, call.chain_id));

  slash(call, owner, std::move(account));
  unlist_producer(call.state, key, v1::PRODUCER_STATUS_BANNED);
  v1::Epoch epoch = tables::epoch.get(call.state);
  epoch.add_banned(key.str());
  tables::epoch.put(call.state, epoch);
  return {};
}

}  // namespace crosscheck::contracts
