#pragma once

#include <map>

#include "consensus/producer_set.h"
#include "crosscheck/v1/block.pb.h"

namespace crosscheck::consensus {

/// Two statements of one producer for one position.
struct Equivocation {
  Signed first;
  Signed second;
};

/// Counts the statements of one height by power. Their signatures have been checked.
///
/// It counts a producer's first statement for each position. It counts a different one only if its value has over a
/// third of the power behind it in that round: a quorum that others saw with an equivocator's help can then be seen
/// here too, and an equivocator cannot fill the memory.
class Tally {
 public:
  /// `producers` outlives the tally.
  explicit Tally(const ProducerSet& producers) : producers_(&producers) {}

  std::optional<Equivocation> add(const Signed& message);
  bool holds(const Signed& message) const;

  /// The power that voted in this step, for anything.
  uint64_t power(Round round, Step step) const;
  uint64_t power_for(Round round, Step step, const Value& value) const;
  /// The block, if any, that a quorum voted for.
  Value quorum_block(Round round, Step step) const;
  std::vector<Statement> proposals(Round round) const;
  /// All the precommits for `block` in that round.
  v1::Certificate certificate(Round round, const Hash& block) const;

  /// Everything counted, in the order that it came. It only grows.
  const std::vector<Signed>& statements() const { return statements_; }

 private:
  struct Count {
    uint64_t power = 0;
    std::map<Value, uint64_t> power_by_value;
    /// Places in statements_. A producer's first statement comes first.
    std::multimap<ProducerIndex, size_t> by_producer;
  };

  const Count& count(Round round, Step step) const;
  bool is_backed(const Statement& statement) const;
  bool counts_value_of(const Count& counted, const Signed& message) const;

  const ProducerSet* producers_;
  std::map<std::pair<Round, Step>, Count> counts_;
  std::vector<Signed> statements_;
};

}  // namespace crosscheck::consensus
