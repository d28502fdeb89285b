#include "node/replica/intake.h"

namespace crosscheck::node {

Intake::Arrival::Arrival(v1::Transaction transaction)
    : wire(std::move(transaction)), id(transaction_id(wire.body())), leaf(transaction_leaf_hash(id, wire.signature())) {
  // The leaf does not cover them, so they must not decide whether it passes.
  v1::Transaction::GetReflection()->MutableUnknownFields(&wire)->Clear();
}

void Intake::from_client(std::vector<v1::Transaction> transactions, Submitter::Done done) {
  std::vector<SubmitResult> results;
  std::vector<v1::Transaction> unchecked;
  std::vector<size_t> places;
  for (v1::Transaction& wire : transactions) {
    const TransactionId id = transaction_id(wire.body());
    results.push_back({id, check_replay(id)});
    const SharedTransaction waiting = mempool_->find(id);
    if (!results.back().verdict || (waiting && waiting->wire().signature() == wire.signature())) continue;
    places.push_back(results.size() - 1);
    unchecked.push_back(std::move(wire));
  }
  auto finish = [this, results = std::move(results), places = std::move(places),
                 done = std::move(done)](const SignaturePool::Checked& checked) mutable {
    // A block may have taken some while the others were being checked.
    for (SubmitResult& result : results) {
      if (result.verdict) result.verdict = check_replay(result.id);
    }
    for (size_t index = 0; index < checked.size(); ++index) {
      Verdict& verdict = results[places[index]].verdict;
      if (!checked[index]) {
        verdict = std::unexpected(checked[index].error());
      } else if (verdict) {
        verdict = admit(*checked[index], std::nullopt);
      }
    }
    // One that waited already, or came early in the batch, may have made way since.
    for (SubmitResult& result : results) {
      if (result.verdict && !mempool_->contains(result.id)) result.verdict = std::unexpected(dropped_error());
    }
    done(std::move(results));
  };
  signatures_->check(std::move(unchecked), Origin::client, std::move(finish));
}

void Intake::from_peer(p2p::PeerId peer, std::vector<Arrival> arrivals, Origin origin,
                       std::function<void(Refusals)> done) {
  std::vector<v1::Transaction> unchecked;
  std::vector<Hash> leaves;
  for (Arrival& arrival : arrivals) {
    if ((origin == Origin::gossip && holds(arrival.id)) || !checking_.insert(arrival.leaf).second) continue;
    leaves.push_back(arrival.leaf);
    unchecked.push_back(std::move(arrival.wire));
  }
  auto finish = [this, peer, origin, leaves = std::move(leaves),
                 done = std::move(done)](const SignaturePool::Checked& checked) {
    Refusals refusals;
    for (size_t index = 0; index < checked.size(); ++index) {
      checking_.erase(leaves[index]);
      if (!checked[index]) {
        ++refusals.invalid;
        continue;
      }
      const SharedTransaction& transaction = *checked[index];
      listener_->checked(leaves[index], transaction);
      // A refusal is no fault of the peer's: its mempool and its height may differ from this node's.
      if (origin != Origin::final_block && !chain_->has_included(transaction->id()) && !admit(transaction, peer)) {
        ++refusals.unwanted;
      }
    }
    if (done) done(refusals);
  };
  signatures_->check(std::move(unchecked), origin, std::move(finish));
}

Verdict Intake::check_replay(const TransactionId& id) const {
  if (!chain_->has_included(id)) return {};
  return reject(Code::replayed, "the transaction is replayed: a block holds it already");
}

void Intake::renew_evidence() {
  // It is refused where the mempool holds the like already.
  for (const SharedTransaction& evidence : docket_.renew(*chain_)) std::ignore = admit(evidence, std::nullopt);
}

Verdict Intake::admit(const SharedTransaction& transaction, std::optional<p2p::PeerId> source) {
  docket_.note(*chain_, *transaction);
  if (const auto& halt = chain_->halt()) return std::unexpected(*halt);
  if (mempool_->contains(transaction->id())) return {};
  CROSSCHECK_TRY(mempool_->add(transaction, chain_->admission()));
  listener_->admitted(transaction->id(), source);
  return {};
}

}  // namespace crosscheck::node
