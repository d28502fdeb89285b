#include "tests/replica/referee.h"

#include "contracts/views.h"

namespace crosscheck::node {
namespace {

using consensus::Step;

void uphold(bool holds, std::string_view breach, uint64_t height) {
  if (!holds) throw Breach(fmt::format("{} at height {}", breach, height));
}

}  // namespace

void Referee::sent(const v1::SignedStatement& wire) {
  if (!signatures_.insert(wire.signature()).second) return;
  const consensus::Statement statement = consensus::Statement::decode(wire).value();
  Record& record = heights_.at(wire.height() - 1);
  const auto producer = static_cast<int>(wire.producer());
  if (!excused_.contains(record.producers.producers().at(producer).key())) record.check_honest(producer, statement);

  Voters& voters = record.votes[{{statement.round, statement.step}, statement.value}];
  voters.insert(producer);
  if (statement.step != Step::precommit || !statement.value || !record.is_quorum(voters)) return;
  uphold(!record.certified || record.certified == statement.value, "a fork: two certified blocks", wire.height());
  record.certified = statement.value;
}

void Referee::committed(const CommittedBlock& committed, const ChainStore& store) {
  const uint64_t height = committed.block.height().value;
  if (height == heights_.size()) {
    begin_height(store.state());
    for (const SharedTransaction& transaction : committed.block.transactions) {
      uphold(included_.emplace(transaction->id(), height).second, "a transaction in two blocks", height);
    }
  }
  Record& record = heights_.at(height - 1);
  uphold(!record.certified || record.certified == committed.hash, "a fork: two final blocks", height);
  record.certified = committed.hash;
  uphold(!record.state_root || record.state_root == store.state_root(), "two state roots", height);
  record.state_root = store.state_root();

  Voters signers;
  for (const v1::Precommit& precommit : committed.certificate.precommits()) signers.insert(precommit.producer());
  uphold(record.is_quorum(signers), "a commit without a quorum", height);
}

bool Referee::is_by(const v1::SignedStatement& wire, const Address& key) const {
  return heights_.at(wire.height() - 1).producers.producers().at(static_cast<int>(wire.producer())).key() == key.view();
}

std::optional<uint64_t> Referee::height_of(const TransactionId& id) const {
  const auto found = included_.find(id);
  return found == included_.end() ? std::nullopt : std::optional(found->second);
}

void Referee::begin_height(const contracts::StateReader& state) {
  heights_.push_back({.producers = contracts::producers_of(state)});
}

bool Referee::Record::is_quorum(const Voters& voters) const {
  uint64_t present = 0;
  uint64_t absent = 0;
  for (int producer = 0; producer < producers.producers_size(); ++producer) {
    (voters.contains(producer) ? present : absent) += producers.producers(producer).power();
  }
  return present > 2 * absent;
}

bool Referee::Record::had_quorum(consensus::Round round, Step step, const consensus::Value& value) const {
  const auto found = votes.find({{round, step}, value});
  return found != votes.end() && is_quorum(found->second);
}

void Referee::Record::check_honest(consensus::ProducerIndex producer, const consensus::Statement& statement) {
  const uint64_t height = statement.height.value;
  auto& earlier = signed_by_honest[producer];
  uphold(earlier.emplace(Position{statement.round, statement.step}, statement).second, "a double signature", height);
  if (statement.step != Step::prevote || !statement.value) return;

  for (const auto& [position, lock] : earlier) {
    if (lock.step != Step::precommit || lock.round >= statement.round) continue;
    bool free = !lock.value || lock.value == statement.value;
    for (consensus::Round round = lock.round; !free && round < statement.round; ++round) {
      free = had_quorum(round, Step::prevote, statement.value);
    }
    uphold(free, "a prevote against a lock", height);
  }
}

}  // namespace crosscheck::node
