#include "tests/support/local_chain.h"

#include <google/protobuf/text_format.h>

#include "contracts/fees.h"
#include "contracts/genesis.h"
#include "contracts/stages.h"

namespace crosscheck::testing {
namespace {

template <class Message>
Message from_text(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::invalid_argument(text);
  return message;
}

template <class Visit>
void for_each_account(const contracts::MemoryState& state, const Visit& visit) {
  for (const auto& [key, value] : state.entries()) {
    if (key.front() == contracts::tables::accounts.prefix) visit(contracts::tables::accounts.decode(value));
  }
}

std::map<std::string, SecretKey>& named_keys() {
  static std::map<std::string, SecretKey> keys;
  return keys;
}

const SecretKey& key_with_address(ByteView address) {
  for (const auto& [name, key] : named_keys()) {
    if (key.address().view() == address) return key;
  }
  throw std::invalid_argument("a producer's key does not come from key_of()");
}

}  // namespace

const SecretKey& key_of(const std::string& name) {
  auto& keys = named_keys();
  const auto known = keys.find(name);
  return known != keys.end() ? known->second : keys.emplace(name, SecretKey::from_public_seed(name)).first->second;
}

v1::Parameters quick_parameters() {
  return from_text<v1::Parameters>(R"(
      block_interval_ms: 60000 transaction_lifetime: 600 max_block_bytes: 4194304
      voting_blocks: 40 reveal_blocks: 4 bid_blocks: 6 open_blocks: 4 attest_blocks: 6 salt_blocks: 4
      challenge_blocks: 6 move_blocks: 4 claim_wait_blocks: 30 withdrawal_blocks: 20
      staker_pool: 10000000000 max_yield: 100000 solver_reward: 500000000 attester_reward: 500000000
      producer_bond: 10000000000 bid_bond: 10000000000 seat_bond: 1000000000 challenge_bond: 100000000
      base_fee: 100 unit_fee: 10 sample_price: 1000000 free_samples: 2
      epoch_blocks: 10 evidence_blocks: 25 absence_blocks: 30
      seats: 3 max_attesters: 1024 max_producers: 100 full_consistency: 100000000)");
}

v1::Genesis local_genesis(const std::vector<std::string>& accounts, const v1::Parameters& parameters) {
  v1::Genesis genesis;
  genesis.set_chain_id(local_chain_id);
  *genesis.mutable_parameters() = parameters;
  for (const std::string& name : accounts) {
    v1::GenesisAccount& account = *genesis.add_accounts();
    account.set_address(address_of(name).str());
    account.set_balance(opening_balance.units);
  }
  v1::GenesisProducer& producer = *genesis.add_producers();
  producer.set_key(address_of("producer").str());
  producer.set_account(address_of("producer").str());
  producer.set_bond(parameters.producer_bond());
  producer.set_beacon_commitment(contracts::first_beacon_commitment(key_of("producer"), local_chain_id).str());
  return genesis;
}

v1::Message message_from(const std::string& text) { return from_text<v1::Message>(text); }

LocalChain::LocalChain(const v1::Genesis& genesis) : parameters_(genesis.parameters()) {
  state_.apply(must(contracts::genesis_state(genesis)));
}

LocalChain::LocalChain(const LocalChain& other)
    : absent(other.absent),
      state_(other.state_),
      parameters_(other.parameters_),
      height_(other.height_),
      fees_(other.fees_) {
  invariant(!other.block_, "a chain is copied between blocks");
}

v1::TransactionBody LocalChain::body_of(const std::string& sender, const std::vector<v1::Message>& messages) const {
  v1::TransactionBody body;
  body.set_sender(address_of(sender).str());
  body.mutable_messages()->Add(messages.begin(), messages.end());
  body.set_expiry_height(height_ + 1);
  body.set_fee(contracts::minimum_fee(parameters_, body).units);
  return body;
}

contracts::BlockExecution& LocalChain::open_block() {
  if (block_) return *block_;
  const v1::Producers set = contracts::producers_of(state_);
  for (const v1::Producer& producer : set.producers()) {
    const Address builder = Address::of(producer.key());
    if (absent.contains(builder)) continue;
    if (builder_ == nullptr || builder_->address() != builder) builder_ = &key_with_address(producer.key());
    const contracts::BeaconShare share = contracts::beacon_share(state_, *builder_);
    return block_.emplace(state_, builder, share);
  }
  throw std::runtime_error("every producer is absent");
}

v1::Certificate LocalChain::parent_commit() const {
  const v1::Producers set = contracts::tables::last_producers.get(state_);
  v1::Certificate commit;
  for (int index = 0; index < set.producers_size(); ++index) {
    if (!absent.contains(Address::of(set.producers(index).key()))) commit.add_precommits()->set_producer(index);
  }
  return commit;
}

Result<v1::Receipt> LocalChain::include(const Transaction& transaction) {
  CROSSCHECK_TRY(contracts::check_form(transaction));
  auto receipt = open_block().apply(transaction);
  if (receipt) fees_[transaction.sender()] += Amount{receipt->fee()};
  return receipt;
}

Result<v1::Receipt> LocalChain::include(const v1::TransactionBody& body) {
  v1::Transaction wire;
  wire.set_body(body.SerializeAsString());
  wire.set_signature(Signature{}.str());
  const auto transaction = Transaction::decode(std::move(wire));
  CROSSCHECK_TRY(transaction);
  return include(*transaction);
}

Verdict LocalChain::put(const std::string& sender, const v1::Message& message) {
  const auto receipt = include(body_of(sender, {message}));
  CROSSCHECK_TRY(receipt);
  if (receipt->code() == v1::CODE_OK) return {};
  return std::unexpected(Error{static_cast<Code>(receipt->code()), receipt->detail()});
}

Verdict LocalChain::send(const std::string& sender, const v1::Message& message) {
  Verdict verdict = put(sender, message);
  end_block();
  return verdict;
}

contracts::BlockOutcome LocalChain::end_block() {
  contracts::BlockOutcome outcome = open_block().finish(parent_commit());
  block_.reset();
  state_.apply(outcome.changes);
  parameters_ = contracts::chain_of(state_).parameters();
  ++height_;
  return outcome;
}

void LocalChain::skip_to(uint64_t height) {
  while (height_ < height) end_block();
}

void LocalChain::finish_stage(uint64_t cycle) {
  const v1::Cycle before = this->cycle(cycle);
  if (contracts::has_ended(before)) throw std::runtime_error("the cycle has ended as " + words(before.stage()));
  while (this->cycle(cycle).deadline() == before.deadline()) end_block();
}

void LocalChain::skip_to(v1::Stage stage, uint64_t cycle) {
  while (this->cycle(cycle).stage() != stage) finish_stage(cycle);
}

Amount LocalChain::fees_paid(const std::string& name) const {
  const auto fees = fees_.find(address_of(name));
  return fees == fees_.end() ? Amount{} : fees->second;
}

Amount LocalChain::wealth(const std::string& name) const {
  return contracts::Holdings::of(account(name)).total() + fees_paid(name);
}

bool LocalChain::supply_balances() const {
  Amount held;
  for_each_account(state_, [&](const v1::Account& account) { held += contracts::Holdings::of(account).total(); });
  const v1::Supply supply = contracts::tables::supply.get(state_);
  return held.units == supply.genesis() + supply.minted() - supply.burnt() &&
         held.units == supply.balances() + supply.stakes() + supply.bonds();
}

Amount LocalChain::total_at_risk() const {
  Amount total;
  for_each_account(state_, [&](const v1::Account& account) {
    total += Amount{account.claim_bonds()};
    for (const v1::Role role : contracts::roles) total += Amount{contracts::deposit_of(account, role).at_risk()};
  });
  return total;
}

}  // namespace crosscheck::testing
