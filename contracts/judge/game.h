#pragma once

#include "contracts/judge/committee.h"
#include "core/sum_tree.h"

namespace crosscheck::contracts {

/// One dispute with the cycle, draw and bid that it belongs to, read to be changed.
class Game {
 public:
  Game(Context& context, Hearing hearing, v1::Dispute dispute);
  /// The game in which `turn` is the next move, if it is still open.
  static Result<Game> at(Context& context, const v1::Turn& turn);

  Hearing& hearing() { return hearing_; }
  v1::Dispute& dispute() { return dispute_; }
  const v1::Bid& bid() const { return bid_; }

  /// Whether the bid or the seat has already lost its bond in another game.
  bool target_has_fallen() const;

  /// Moves to a node. From the root of a voter's subtree of the error tree, the game goes on among that voter's votes.
  void go_to(LeafRange range, const SumNode& node);
  void record_move(bool by_defender);

  /// Each of these saves the game.
  void await_next_move();
  void end(v1::Outcome outcome);

 private:
  v1::Seat& seat();
  void punish_defender();
  void return_fee();
  void save();

  Context* context_;
  Hearing hearing_;
  v1::Dispute dispute_;
  v1::Bid bid_;
};

/// The dispute's key in tables::made: one game for each challenger and target, and one sample for each row.
Hash dispute_mark(const v1::Dispute& dispute);

}  // namespace crosscheck::contracts
