#include "consensus/tally.h"

#include <algorithm>
#include <ranges>

namespace crosscheck::consensus {

std::optional<Equivocation> Tally::add(const Signed& message) {
  const Statement& statement = message.statement;
  Count& counted = counts_[{statement.round, statement.step}];
  const uint64_t power = producers_->power(message.producer);
  std::optional<Equivocation> equivocation;
  if (counted.by_producer.contains(message.producer)) {
    const Signed& first = statements_[counted.by_producer.lower_bound(message.producer)->second];
    if (first.statement == statement) return std::nullopt;
    equivocation = Equivocation{first, message};
    if (counts_value_of(counted, message) || !is_backed(statement)) return equivocation;
  } else {
    counted.power += power;
  }
  counted.power_by_value[statement.value] += power;
  counted.by_producer.emplace(message.producer, statements_.size());
  statements_.push_back(message);
  return equivocation;
}

bool Tally::holds(const Signed& message) const {
  const auto [first, last] =
      count(message.statement.round, message.statement.step).by_producer.equal_range(message.producer);
  return std::any_of(first, last, [&](const auto& entry) { return statements_[entry.second] == message; });
}

uint64_t Tally::power(Round round, Step step) const { return count(round, step).power; }

uint64_t Tally::power_for(Round round, Step step, const Value& value) const {
  const auto& powers = count(round, step).power_by_value;
  const auto found = powers.find(value);
  return found == powers.end() ? 0 : found->second;
}

Value Tally::quorum_block(Round round, Step step) const {
  for (const auto& [value, power] : count(round, step).power_by_value) {
    if (value && producers_->is_quorum(power)) return value;
  }
  return std::nullopt;
}

std::vector<Statement> Tally::proposals(Round round) const {
  std::vector<Statement> found;
  for (const size_t place : count(round, Step::propose).by_producer | std::views::values) {
    found.push_back(statements_[place].statement);
  }
  return found;
}

v1::Certificate Tally::certificate(Round round, const Hash& block) const {
  v1::Certificate certificate;
  certificate.set_round(round);
  certificate.set_block_hash(block.str());
  for (const auto& [producer, place] : count(round, Step::precommit).by_producer) {
    const Signed& message = statements_[place];
    if (message.statement.value != block) continue;
    certificate.set_height(message.statement.height.value);
    v1::Precommit& precommit = *certificate.add_precommits();
    precommit.set_producer(producer);
    precommit.set_signature(message.signature.str());
  }
  return certificate;
}

const Tally::Count& Tally::count(Round round, Step step) const {
  static const Count none;
  const auto found = counts_.find({round, step});
  return found == counts_.end() ? none : found->second;
}

bool Tally::is_backed(const Statement& statement) const {
  return std::ranges::any_of(std::array{Step::prevote, Step::precommit}, [&](Step step) {
    return producers_->includes_honest(power_for(statement.round, step, statement.value));
  });
}

bool Tally::counts_value_of(const Count& counted, const Signed& message) const {
  const auto [first, last] = counted.by_producer.equal_range(message.producer);
  return std::any_of(first, last, [&](const auto& entry) {
    return statements_[entry.second].statement.value == message.statement.value;
  });
}

}  // namespace crosscheck::consensus
