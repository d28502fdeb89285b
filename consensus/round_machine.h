#pragma once

#include <set>
#include <variant>

#include "consensus/later_rounds.h"
#include "consensus/tally.h"

namespace crosscheck::consensus {

/// A proposal or vote of this height that passed verify_statement(). A producer's own come back this way too.
struct StatementSeen {
  Signed message;
};

/// The verdict on a proposed block, once all of it is at hand.
struct BlockChecked {
  Hash block;
  /// Who built it; nothing if it is invalid.
  std::optional<ProducerIndex> builder;
  /// It is dated in this node's future. The event comes again without this when that time arrives.
  bool early = false;
};

/// The answer to BuildBlock, after the block's BlockChecked.
struct BlockBuilt {
  Round round = 0;
  Hash block;
};

struct TimerFired {
  Round round = 0;
  Step step = Step::propose;
};

using Event = std::variant<StatementSeen, BlockChecked, BlockBuilt, TimerFired>;

/// Sign this proposal or vote, and send it.
struct Sign {
  Statement statement;

  friend bool operator==(const Sign&, const Sign&) = default;
};

struct StartTimer {
  Round round = 0;
  Step step = Step::propose;

  friend bool operator==(const StartTimer&, const StartTimer&) = default;
};

struct BuildBlock {
  Round round = 0;
};

struct Decide {
  v1::Certificate certificate;
};

/// Once for each producer at most.
struct Accuse {
  Equivocation equivocation;
};

using Effect = std::variant<Sign, StartTimer, BuildBlock, Decide, Accuse>;

/// Tendermint for one height, weighted by power: Algorithm 1 of Buchman, Kwon and Milosevic, "The latest gossip on BFT
/// consensus" (2018). Line numbers are that algorithm's.
class RoundMachine {
 public:
  /// `producers` outlives the machine. `self` is nothing on a node that only follows.
  RoundMachine(Height height, const ProducerSet& producers, std::optional<ProducerIndex> self);

  /// Call it once, first. A producer that has signed at this height before goes on from where it stood.
  std::vector<Effect> start(const std::optional<Standing>& standing = std::nullopt);
  std::vector<Effect> handle(const Event& event);

  Round round() const { return round_; }
  Step step() const { return step_; }
  const Tally& tally() const { return tally_; }

 private:
  struct Lock {
    Round round;
    Hash block;
  };

  void take(const StatementSeen& seen);
  void take(const BlockChecked& checked);
  void take(const BlockBuilt& built);
  void take(const TimerFired& fired);
  void count(const Signed& message);

  void start_round(Round round);
  void vote(Step step, const Value& value);
  bool is_valid(const Hash& block) const;
  Value valid_quorum_block(Round round, Step step) const;
  bool start_timer_on_quorum(Step step);

  // Each rule says whether it fired.
  bool decide();
  bool skip_ahead();
  bool prevote_on_proposal();
  bool precommit_on_quorum();
  bool leave_empty_round();

  Height height_;
  const ProducerSet* producers_;
  std::optional<ProducerIndex> self_;
  Tally tally_;
  LaterRounds later_;
  std::map<Hash, BlockChecked> blocks_;

  Round round_ = 0;
  Step step_ = Step::propose;
  std::optional<Lock> lock_;
  bool decided_ = false;
  std::set<Step> timers_started_;
  std::set<ProducerIndex> accused_;
  std::vector<Effect> effects_;
};

}  // namespace crosscheck::consensus
