#pragma once

#include "consensus/producer_set.h"

namespace crosscheck::consensus {

/// Statements from rounds too far ahead to count yet. It keeps only each producer's latest round, so three statements
/// a producer at most, whatever rounds a liar names.
class LaterRounds {
 public:
  explicit LaterRounds(const ProducerSet& producers) : producers_(&producers), by_producer_(producers.size()) {}

  /// Notes how far the producer has come. With `keep`, it also holds the statement for release().
  void note(const Signed& message, bool keep);
  /// The latest round that over a third of the power has reached, so that some honest producer has.
  Round honest_round() const;
  /// Gives up the statements of rounds up to `round`.
  std::vector<Signed> release(Round round);

 private:
  struct Latest {
    Round round = 0;
    std::vector<Signed> kept;
  };

  const ProducerSet* producers_;
  std::vector<Latest> by_producer_;
};

}  // namespace crosscheck::consensus
