#include "contracts/judge/traversal.h"

#include <algorithm>

namespace crosscheck::contracts {

const SumTreeKind& kind_of(const v1::Target& target) {
  if (is_custody(target)) return scoring::custody_tree();
  return target.tree() == v1::TREE_ERROR ? scoring::error_tree() : scoring::factor_tree();
}

bool is_well_formed(const v1::Solution& solution) {
  return solution.rank() >= 1 && solution.rank() <= scoring::max_rank &&
         scoring::factor_tree().decode(solution.u_root()) && scoring::factor_tree().decode(solution.v_root()) &&
         scoring::error_tree().decode(solution.error_root());
}

bool has_fallen(const v1::Target& target, const v1::Bid& bid, const v1::Draw& draw) {
  return is_custody(target) ? find_seat(draw, target.attester())->dismissed() : bid.status() != v1::BID_STATUS_EXAMINED;
}

SumNode root_of(const v1::Solution& solution, v1::Tree tree) {
  if (tree == v1::TREE_ERROR) return scoring::error_tree().decode(solution.error_root()).value();
  return scoring::factor_tree().decode(tree == v1::TREE_U ? solution.u_root() : solution.v_root()).value();
}

scoring::MatrixRoot matrix_root(const v1::Cycle& cycle, const v1::Solution& solution, v1::Tree tree) {
  return {root_of(solution, tree), leaves_of(cycle, tree),
          scoring::model_count(cycle.parameters().scoring()) * solution.rank()};
}

v1::Turn turn_of(uint64_t cycle, const v1::Dispute& dispute) {
  v1::Turn turn;
  turn.set_cycle(cycle);
  turn.set_draw(dispute.draw());
  turn.set_dispute(dispute.number());
  turn.set_step(dispute.moves_size());
  return turn;
}

const v1::Seat* find_seat(const v1::Draw& draw, ByteView attester) {
  const auto seat = std::ranges::find(draw.seats(), attester, &v1::Seat::attester);
  return seat == draw.seats().end() ? nullptr : &*seat;
}

const v1::Answer* find_custody(const v1::Seat& seat, uint32_t bid) {
  const auto answer = std::ranges::find(seat.answers(), bid, &v1::Answer::bid);
  return answer == seat.answers().end() || answer->u_custody().empty() ? nullptr : &*answer;
}

SeatCount count_seats(const v1::Draw& draw, uint32_t bid) {
  SeatCount count{draw.size()};
  for (const v1::Seat& seat : draw.seats()) {
    if (!seat.dismissed()) (find_custody(seat, bid) != nullptr ? count.available : count.unavailable) += seat.count();
  }
  return count;
}

SumNode custody_root(const v1::Answer& answer, v1::Tree tree) {
  return {{}, Hash::of(tree == v1::TREE_U ? answer.u_custody() : answer.v_custody())};
}

}  // namespace crosscheck::contracts
