#include "tests/replica/test_chain.h"

#include "contracts/beacon.h"
#include "contracts/genesis.h"
#include "node/config.h"

namespace crosscheck::node {

SecretKey producer_key(size_t number) { return SecretKey::from_public_seed(fmt::format("producer {}", number)); }

SecretKey user_key(size_t number) { return SecretKey::from_public_seed(fmt::format("user {}", number)); }

v1::Genesis test_genesis(size_t producers) {
  v1::Genesis genesis;
  genesis.set_chain_id(std::string(test_chain_id));
  genesis.set_time_ms(test_genesis_ms);
  v1::Parameters& parameters = *genesis.mutable_parameters();
  parameters = preset("devnet").value();
  parameters.set_block_interval_ms(100);
  parameters.set_transaction_lifetime(200);
  parameters.set_max_block_bytes(2 * max_transaction_bytes);
  parameters.set_voting_blocks(10);
  parameters.set_reveal_blocks(5);
  for (size_t number = 0; number < producers; ++number) {
    const SecretKey key = producer_key(number);
    v1::GenesisProducer& producer = *genesis.add_producers();
    producer.set_key(key.address().str());
    producer.set_account(key.address().str());
    producer.set_bond(parameters.producer_bond());
    producer.set_beacon_commitment(contracts::first_beacon_commitment(key, test_chain_id).str());
  }
  for (size_t number = 0; number < 10; ++number) {
    v1::GenesisAccount& account = *genesis.add_accounts();
    account.set_address(user_key(number).address().str());
    account.set_balance(Amount::tokens(1).units);
  }
  return genesis;
}

v1::Transaction sign_message(const v1::Message& message, const Terms& terms) {
  v1::TransactionBody body;
  *body.add_messages() = message;
  body.set_fee(terms.fee);
  body.set_nonce(terms.nonce + 1);
  body.set_expiry_height(terms.expiry);
  return sign_transaction(body, user_key(terms.user), test_chain_id);
}

v1::Transaction sign_payment(const Terms& terms, uint64_t units) {
  static const Address recipient = user_key(9).address();
  v1::Message message;
  message.mutable_send()->set_recipient(recipient.str());
  message.mutable_send()->set_amount(units);
  return sign_message(message, terms);
}

SharedTransaction decoded(v1::Transaction wire) {
  return std::make_shared<const Transaction>(Transaction::decode(std::move(wire)).value());
}

MemoryStore::MemoryStore(const v1::Genesis& genesis) { apply(contracts::genesis_state(genesis).value()); }

std::optional<Bytes> MemoryStore::encoded_block(Height height) const {
  const CommittedBlock* committed = find(height);
  return committed == nullptr || height < first_served ? std::nullopt : std::optional(committed->block.encode());
}

std::optional<v1::Certificate> MemoryStore::certificate(Height height) const {
  const CommittedBlock* committed = find(height);
  return committed == nullptr ? std::nullopt : std::optional(committed->certificate);
}

std::vector<TransactionId> MemoryStore::transaction_ids(Height height) const {
  std::vector<TransactionId> ids;
  if (const CommittedBlock* committed = find(height)) {
    for (const SharedTransaction& transaction : committed->block.transactions) ids.push_back(transaction->id());
  }
  return ids;
}

Hash MemoryStore::commit(const CommittedBlock& committed, const contracts::Changes& changes) {
  blocks.push_back(committed);
  apply(changes);
  return root_;
}

const CommittedBlock* MemoryStore::find(Height height) const {
  return height.value == 0 || height.value > blocks.size() ? nullptr : &blocks[height.value - 1];
}

void MemoryStore::apply(const contracts::Changes& changes) {
  state_.apply(changes);
  Hasher hasher;
  hasher.add(root_);
  for (const contracts::Change& change : changes) hasher.add_sized(change.key).add_sized(change.value.value_or(""));
  root_ = hasher.finish();
}

}  // namespace crosscheck::node
