#include "node/replica/evidence.h"

namespace crosscheck::node {

namespace {

v1::Transaction sign_evidence(const Chain& chain, const v1::Evidence& evidence) {
  // Evidence proves itself and costs nothing, so its sender is a key that anyone can derive.
  static const SecretKey reporter = SecretKey::from_public_seed("evidence");
  v1::TransactionBody body;
  *body.add_messages()->mutable_evidence() = evidence;
  // Short of the limit, so that a peer that trails this node admits it too.
  const uint32_t lifetime = chain.parameters().transaction_lifetime();
  body.set_expiry_height((chain.tip().height + (lifetime - lifetime / 10)).value);
  return sign_transaction(std::move(body), reporter, chain.tip().chain_id);
}

SharedTransaction fresh_evidence(const Chain& chain, const v1::Evidence& evidence) {
  auto transaction = Transaction::decode(sign_evidence(chain, evidence));
  if (!transaction || !chain.admission().dry_run(*transaction)) return nullptr;
  return std::make_shared<const Transaction>(std::move(*transaction));
}

}  // namespace

v1::Transaction evidence_transaction(const Chain& chain, const consensus::Equivocation& equivocation) {
  v1::Evidence evidence;
  evidence.set_key(chain.tip().producers.key(equivocation.first.producer).str());
  *evidence.mutable_first() = equivocation.first.encode();
  *evidence.mutable_second() = equivocation.second.encode();
  return sign_evidence(chain, evidence);
}

void Docket::note(const Chain& chain, const Transaction& transaction) {
  const v1::Message& message = transaction.body().messages(0);
  if (!message.has_evidence()) return;
  const v1::Evidence& evidence = message.evidence();
  const auto known = open_.find(evidence.key());
  if (known != open_.end() && known->second.first().height() >= evidence.first().height()) return;
  if (chain.admission().dry_run(transaction)) open_[evidence.key()] = evidence;
}

std::vector<SharedTransaction> Docket::renew(const Chain& chain) {
  std::vector<SharedTransaction> renewed;
  for (auto entry = open_.begin(); entry != open_.end();) {
    if (auto transaction = fresh_evidence(chain, entry->second)) {
      renewed.push_back(std::move(transaction));
      ++entry;
    } else {
      entry = open_.erase(entry);
    }
  }
  return renewed;
}

Hash evidence_root(std::span<const SharedTransaction> transactions) {
  std::vector<SharedTransaction> evidence;
  for (const SharedTransaction& transaction : transactions) {
    if (transaction->body().messages(0).has_evidence()) evidence.push_back(transaction);
  }
  return transactions_root(evidence);
}

}  // namespace crosscheck::node
