#pragma once

#include "p2p/routing_table.h"

namespace crosscheck::p2p {

/// Kademlia's iterative search for the nodes nearest to a target. The caller carries the questions, times them out, and
/// vouches for the positions.
///
/// It ends when the nearest that have not failed have all answered, or after `max_questions`. A position may be tried
/// at several addresses, so a liar cannot hide a node by naming it first with a false one.
class Lookup {
 public:
  static constexpr size_t parallel_questions = 3;
  static constexpr size_t max_questions = 96;

  Lookup(const Position& target, std::span<const Located> start);

  /// Whom to ask now. Each must be reported once, by one of the two calls below.
  std::vector<Located> next();
  void answered(const Located& asked, std::span<const Located> told);
  void failed(const Located& asked) { settle(asked, Stage::failed); }

  /// Valid after next().
  bool is_done() const { return open_questions_ == 0; }
  /// Of those that answered, a bucket's worth at most, nearest first.
  std::vector<Located> nearest() const;
  const Position& target() const { return target_; }

 private:
  enum class Stage : uint8_t { unasked, asked, answered, failed };
  struct Candidate {
    Located node;
    Stage stage = Stage::unasked;
  };

  void add(std::span<const Located> nodes);
  void settle(const Located& asked, Stage stage);

  Position target_;
  /// By distance.
  std::map<Position, std::vector<Candidate>> candidates_;
  size_t open_questions_ = 0;
  size_t questions_ = 0;
};

}  // namespace crosscheck::p2p
