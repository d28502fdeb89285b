#include "tests/api/signed_chain.h"

#include "client/sending.h"
#include "node/api/store_services.h"
#include "node/config.h"
#include "node/replica/evidence.h"

namespace crosscheck::node {

SecretKey SignedChain::key(int number) {
  return number == 0 ? StoredChain::funded_key() : SecretKey::from_public_seed(std::to_string(number));
}

v1::Genesis SignedChain::genesis() {
  v1::Genesis genesis = StoredChain::genesis();
  genesis.mutable_parameters()->set_epoch_blocks(3);
  v1::GenesisProducer second = genesis.producers(0);
  second.set_key(key(1).address().str());
  second.set_account(second.key());
  second.set_beacon_commitment(contracts::first_beacon_commitment(key(1), genesis.chain_id()).str());
  genesis.mutable_producers(0)->set_bond(10 * second.bond());
  *genesis.add_producers() = second;
  return genesis;
}

SignedChain::SignedChain()
    : store_(Store::open(folder_.path(), genesis(), StoredChain::cache_bytes).value()),
      chain_(*store_, genesis().time_ms()) {
  store_->stop_syncing();
  add_proofs_service(routes_, *store_);
  routes_.add<v1::GetStatusRequest>([this](const v1::GetStatusRequest& request) {
    commit_until(std::min(request.min_height(), store_->height().value + 1));
    v1::GetStatusResponse status;
    status.set_height(store_->height().value);
    return status;
  });
}

std::chrono::system_clock::time_point SignedChain::now() const {
  return std::chrono::system_clock::time_point(std::chrono::milliseconds(chain_.tip().time_ms));
}

void SignedChain::commit(std::vector<v1::Message> messages) {
  const consensus::Tip& tip = chain_.tip();
  Block block{consensus::next_header(tip, chain_.certificate()), chain_.certificate()};
  if (!messages.empty()) {
    const client::Terms terms{tip.chain_id, chain_.parameters(), tip.next_height()};
    block.transactions.push_back(
        std::make_shared<const Transaction>(Transaction::decode(terms.sign(key(0), std::move(messages))).value()));
  }
  const SecretKey builder = key(1);
  const auto share = contracts::beacon_share(chain_.state(), builder);
  block.header.set_time_ms(tip.earliest_next_time_ms());
  block.header.set_builder(builder.address().str());
  block.header.set_evidence_root(evidence_root(block.transactions).str());
  block.header.set_transactions_root(transactions_root(block.transactions).str());
  block.header.set_beacon_secret(share.secret.str());
  block.header.set_next_beacon_commitment(share.next_commitment.str());
  block.header.set_beacon(contracts::next_beacon(chain_.state(), builder.address(), share)->str());
  v1::Certificate certificate = certify(block.header, tip.producers);
  const auto committed = chain_.commit(chain_.execute(std::move(block)).value(), std::move(certificate));
  for (const v1::Receipt& receipt : committed->receipts) {
    if (receipt.code() != v1::CODE_OK) throw std::runtime_error(receipt.detail());
  }
}

void SignedChain::commit_until(uint64_t height) {
  while (store_->height().value < height) commit();
}

v1::Certificate SignedChain::certify(const v1::Header& header, const consensus::ProducerSet& producers) {
  const consensus::Statement precommit{{header.height()}, 0, consensus::Step::precommit, header_hash(header)};
  v1::Certificate certificate;
  certificate.set_height(header.height());
  certificate.set_block_hash(precommit.value->str());
  for (consensus::ProducerIndex index = 0; index < producers.size(); ++index) {
    for (int number = 0; number < 3; ++number) {
      if (key(number).address() != producers.key(index)) continue;
      v1::Precommit& signature = *certificate.add_precommits();
      signature.set_producer(index);
      signature.set_signature(key(number).sign(precommit.digest(header.chain_id())).str());
    }
  }
  return certificate;
}

Verdict SignedChain::invoke(const char* path, const Message& request, Message& response) {
  std::unique_ptr<Message> asked(request.New());
  asked->CopyFrom(request);
  Verdict verdict;
  Reply<const Message*> reply([&](Result<const Message*> answer) {
    verdict = answer.has_value() ? Verdict() : std::unexpected(answer.error());
    if (answer) response.CopyFrom(**answer);
  });
  routes_.methods().at(path).handler(
      std::make_unique<Call>(Caller(), std::move(asked), std::unique_ptr<Message>(response.New()), std::move(reply)));
  return verdict && lie ? lie(response) : verdict;
}

}  // namespace crosscheck::node
