#pragma once

#include "contracts/scoring/chunks.h"
#include "crosscheck/v1/state.pb.h"

/// The shape of the one game that every dispute is. The judge and the players both go by it.
namespace crosscheck::contracts {

inline constexpr unsigned levels_per_move = 4;

inline bool is_custody(const v1::Target& target) { return !target.attester().empty(); }
const SumTreeKind& kind_of(const v1::Target& target);

/// Whether the rank is in range and the roots have their lengths.
bool is_well_formed(const v1::Solution& solution);
/// Of a well-formed solution.
SumNode root_of(const v1::Solution& solution, v1::Tree tree);
/// The leaves of the tree, counting each voter's subtree of the error tree as one.
inline uint32_t leaves_of(const v1::Cycle& cycle, v1::Tree tree) {
  return tree == v1::TREE_V ? cycle.columns() : cycle.rows();
}
scoring::MatrixRoot matrix_root(const v1::Cycle& cycle, const v1::Solution& solution, v1::Tree tree);

inline LeafRange range_of(const v1::Position& position) { return {position.first(), position.last()}; }
/// The nodes that the defender shows from a position. The game never rests on the root of a voter's subtree, so a
/// position of one leaf is the end.
inline std::vector<LeafRange> nodes_to_show(const v1::Position& position) {
  return descendants_of(range_of(position), levels_per_move);
}
inline bool is_at_leaf(const v1::Dispute& dispute) { return range_of(dispute.position()).size() == 1; }
inline bool is_defenders_move(const v1::Dispute& dispute) { return dispute.shown().empty(); }

/// Whether it is open, and waits for this account.
inline bool awaits(const v1::Dispute& dispute, const Address& account) {
  return dispute.outcome() == v1::OUTCOME_OPEN &&
         account.view() == (is_defenders_move(dispute) ? dispute.defender() : dispute.challenger());
}
/// Whether the bid or the seat has already lost its bond. `bid` is the target's.
bool has_fallen(const v1::Target& target, const v1::Bid& bid, const v1::Draw& draw);

/// The dispute's next move.
v1::Turn turn_of(uint64_t cycle, const v1::Dispute& dispute);

/// Nothing if the attester has no seat.
const v1::Seat* find_seat(const v1::Draw& draw, ByteView attester);
/// The seat's custody roots for a bid, or nothing if it did not say that the bid is available.
const v1::Answer* find_custody(const v1::Seat& seat, uint32_t bid);
/// How a committee stands on one bid. Empty and dismissed seats count as silent.
struct SeatCount {
  uint32_t all = 0;
  uint32_t available = 0;
  uint32_t unavailable = 0;

  bool is_majority() const { return 2 * available > all; }
};
SeatCount count_seats(const v1::Draw& draw, uint32_t bid);

SumNode custody_root(const v1::Answer& answer, v1::Tree tree);

}  // namespace crosscheck::contracts
