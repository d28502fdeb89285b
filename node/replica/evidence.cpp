#include "node/replica/evidence.h"

namespace crosscheck::node {

v1::Transaction evidence_transaction(const Chain& chain, const consensus::Equivocation& equivocation) {
  // Evidence proves itself and costs nothing, so its sender is a key that anyone can derive.
  static const SecretKey reporter = SecretKey::from_public_seed("evidence");
  const consensus::Tip& tip = chain.tip();
  v1::TransactionBody body;
  v1::Evidence& evidence = *body.add_messages()->mutable_evidence();
  evidence.set_key(tip.producers.key(equivocation.first.producer).str());
  *evidence.mutable_first() = equivocation.first.encode();
  *evidence.mutable_second() = equivocation.second.encode();
  // Short of the limit, so that a peer that trails this node admits it too.
  const uint32_t lifetime = chain.parameters().transaction_lifetime();
  body.set_expiry_height((tip.height + (lifetime - lifetime / 10)).value);
  return sign_transaction(std::move(body), reporter, tip.chain_id);
}

Hash evidence_root(std::span<const SharedTransaction> transactions) {
  std::vector<SharedTransaction> evidence;
  for (const SharedTransaction& transaction : transactions) {
    if (transaction->body().messages(0).has_evidence()) evidence.push_back(transaction);
  }
  return transactions_root(evidence);
}

}  // namespace crosscheck::node
