#include "contracts/judge/committee.h"

#include <algorithm>

#include "contracts/attester_pool.h"
#include "contracts/bonds.h"
#include "core/hash.h"

namespace crosscheck::contracts {
namespace {

/// A bond counts for no more than it was then, nor than it is now.
AttesterPool candidates_of(const StateReader& state, uint64_t cycle) {
  AttesterPool candidates = read_fixed_pool(state, cycle);
  const AttesterPool now = read_pool(state);
  for (auto& [account, bond] : candidates) bond = std::min(bond, bond_in_pool(now, account).value_or(Amount{}));
  return candidates;
}

}  // namespace

v1::Draw draw_committee(Context& context, const v1::Cycle& cycle, const Hash& beacon) {
  static const Hasher tag = Hasher::tagged("crosscheck/committee");
  HashStream stream(Hasher(tag).add(beacon).add_integer(cycle.number()).add_integer(cycle.draws()).finish());
  AttesterPool candidates = candidates_of(context.state, cycle.number());
  const Amount seat_bond{cycle.parameters().seat_bond()};
  std::erase_if(candidates, [&](const PoolMember& candidate) { return candidate.bond < seat_bond; });
  uint64_t total_weight = 0;
  for (const PoolMember& candidate : candidates) total_weight += candidate.bond.units;

  v1::Draw draw;
  draw.set_number(cycle.draws());
  draw.set_first_dispute(cycle.disputes());
  for (; draw.size() < cycle.parameters().seats() && total_weight > 0; draw.set_size(draw.size() + 1)) {
    auto drawn = candidates.begin();
    for (uint64_t ticket = stream.below(total_weight); ticket >= drawn->bond.units; ++drawn)
      ticket -= drawn->bond.units;
    // A seat uses up its bond's worth of the weight, and any remainder too small for another.
    const Amount used = drawn->bond < seat_bond * 2 ? drawn->bond : seat_bond;
    drawn->bond -= used;
    total_weight -= used.units;
    // Drawing again here would hand the seats of busy attesters to whoever had topped up.
    if (!put_at_risk(context.state, drawn->account, v1::ROLE_ATTESTER, seat_bond)) continue;
    const auto held = std::ranges::find(*draw.mutable_seats(), drawn->account.view(), &v1::Seat::attester);
    v1::Seat& seat = held == draw.mutable_seats()->end() ? *draw.add_seats() : *held;
    seat.set_attester(drawn->account.str());
    seat.set_count(seat.count() + 1);
  }
  return draw;
}

Hearing Hearing::of(const Context& context, v1::Cycle cycle) {
  v1::Draw draw = tables::draws.get(context.state, cycle.number(), cycle.draws() - 1);
  return {std::move(cycle), std::move(draw)};
}

Result<Hearing> Hearing::in_stage(const Context& context, uint64_t cycle, uint32_t draw, v1::Stage stage) {
  auto record = cycle_in_stage(context, cycle, stage);
  CROSSCHECK_TRY(record);
  if (draw != record->draws() - 1) {
    return reject(Code::wrong_stage, "cycle {} is at draw {}, not {}", cycle, record->draws() - 1, draw);
  }
  return of(context, std::move(*record));
}

Result<v1::Seat*> Hearing::seat_of(ByteView attester) {
  const auto seat = std::ranges::find(*draw.mutable_seats(), attester, &v1::Seat::attester);
  if (seat == draw.mutable_seats()->end()) return reject(Code::not_found, "that attester has no seat in this draw");
  if (seat->dismissed()) return reject(Code::already_done, "that attester has lost its seat");
  return &*seat;
}

void Hearing::save(Context& context) const {
  tables::draws.put(context.state, cycle.number(), draw.number(), draw);
  contracts::save(context, cycle);
}

void dismiss(Context& context, v1::Cycle& cycle, v1::Seat& seat, v1::Reason reason,
             const std::optional<Party>& winner) {
  if (reason == v1::REASON_SILENT_ATTESTER) {
    fine(context, cycle, attester_of(seat), reason, bond_of(cycle, seat));
  } else {
    seat.set_refundable(forfeit(context, cycle, attester_of(seat), reason, bond_of(cycle, seat), winner).units);
  }
  seat.set_dismissed(true);
  lower_pool_bond(context.state, context.parameters, attester_of(seat).account, {});
}

}  // namespace crosscheck::contracts
