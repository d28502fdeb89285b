#pragma once

#include "contracts/judge/payments.h"

/// Drawing a committee of attesters, and what becomes of its seats.
namespace crosscheck::contracts {

/// Draws seats by bond from the attesters that were in the pool when the matrix was fixed and still are, and locks a
/// bond for each seat. There are fewer seats, or none, if those bonds cover no more.
v1::Draw draw_committee(Context& context, const v1::Cycle& cycle, const Hash& beacon);

/// A cycle and its current draw, read to be changed.
struct Hearing {
  /// Fails unless the cycle is in `stage` of that draw.
  static Result<Hearing> in_stage(const Context& context, uint64_t cycle, uint32_t draw, v1::Stage stage);
  static Hearing of(const Context& context, v1::Cycle cycle);

  /// Fails unless the attester has a seat that still counts.
  Result<v1::Seat*> seat_of(ByteView attester);
  void save(Context& context) const;

  v1::Cycle cycle;
  v1::Draw draw;
};

inline Party attester_of(const v1::Seat& seat) { return {Address::of(seat.attester()), v1::ROLE_ATTESTER}; }
inline Amount bond_of(const v1::Cycle& cycle, const v1::Seat& seat) {
  return Amount{cycle.parameters().seat_bond()} * seat.count();
}

/// Takes the seat's bond, or a tenth of it for silence, and drops its attester from the pool.
void dismiss(Context& context, v1::Cycle& cycle, v1::Seat& seat, v1::Reason reason,
             const std::optional<Party>& winner = std::nullopt);

}  // namespace crosscheck::contracts
