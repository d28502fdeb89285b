#include "contracts/judge/disputes.h"

#include "contracts/bonds.h"
#include "contracts/judge/game.h"
#include "contracts/judge/leaf_check.h"
#include "contracts/judge/traversal.h"
#include "contracts/ledger.h"

namespace crosscheck::contracts {
namespace {

/// A new game at the root of its target, or, for a sample, at `row`.
Result<Game> open_game(Call& call, uint64_t cycle, uint32_t draw, const v1::Target& target,
                       std::optional<uint32_t> row) {
  auto hearing = Hearing::in_stage(call, cycle, draw, v1::STAGE_CHALLENGE);
  CROSSCHECK_TRY(hearing);
  const uint32_t leaves = leaves_of(hearing->cycle, target.tree());
  if (row && *row >= leaves) return reject(Code::out_of_range, "that matrix has only {} rows", leaves);

  v1::Dispute dispute;
  dispute.set_number(hearing->cycle.disputes());
  dispute.set_draw(draw);
  *dispute.mutable_target() = target;
  dispute.set_challenger(call.sender.str());
  dispute.set_sample(row.has_value());
  // Not the fee that was paid: a builder could pay itself a huge one, and have it back out of the burnt half.
  dispute.set_fee(call.minimum_fee.units);
  hearing->cycle.set_disputes(dispute.number() + 1);
  hearing->cycle.set_open_disputes(hearing->cycle.open_disputes() + 1);
  Game game(call, std::move(*hearing), std::move(dispute));

  SumNode root;
  if (is_custody(target)) {
    const auto seat = game.hearing().seat_of(target.attester());
    CROSSCHECK_TRY(seat);
    const v1::Answer* custody = find_custody(**seat, target.bid());
    if (custody == nullptr) return reject(Code::not_found, "that attester did not vouch for bid {}", target.bid());
    root = custody_root(*custody, target.tree());
  } else {
    if (game.target_has_fallen()) return reject(Code::not_found, "bid {} is not standing in this round", target.bid());
    root = root_of(game.bid().solution(), target.tree());
  }
  game.dispute().set_defender(is_custody(target) ? target.attester() : game.bid().solver());
  game.go_to(row ? LeafRange{*row, *row + 1} : LeafRange{0, leaves}, root);

  const Hash mark = dispute_mark(game.dispute());
  if (tables::made.find(call.state, cycle, mark))
    return reject(Code::already_done, "the sender has opened this already");
  tables::made.put(call.state, cycle, mark, "1");
  return game;
}

/// The game, if it is the sender's move as the defender or as the challenger, and not too late.
Result<Game> game_to_move_in(Call& call, const v1::Turn& turn, bool as_defender) {
  auto game = Game::at(call, turn);
  CROSSCHECK_TRY(game);
  const v1::Dispute& dispute = game->dispute();
  if (is_defenders_move(dispute) != as_defender || !awaits(dispute, call.sender)) {
    return reject(Code::not_allowed, "it is the {}'s move", is_defenders_move(dispute) ? "defender" : "challenger");
  }
  if (game->target_has_fallen()) return reject(Code::already_done, "the target has fallen in another dispute");
  if (call.height.value > dispute.deadline()) {
    return reject(Code::too_late, "this move was due by height {}", dispute.deadline());
  }
  return game;
}

}  // namespace

Verdict apply(const v1::Challenge& challenge, Call& call) {
  auto game = open_game(call, challenge.cycle(), challenge.draw(), challenge.target(), std::nullopt);
  CROSSCHECK_TRY(game);
  CROSSCHECK_TRY(put_at_risk(call.state, call.sender, v1::ROLE_VALIDATOR,
                             Amount{game->hearing().cycle.parameters().challenge_bond()}));
  game->await_next_move();
  return {};
}

Verdict apply(const v1::Sample& sample, Call& call) {
  auto game = open_game(call, sample.cycle(), sample.draw(), sample.target(), sample.row());
  CROSSCHECK_TRY(game);
  v1::Cycle& cycle = game->hearing().cycle;
  v1::Seat& seat = *game->hearing().seat_of(sample.target().attester()).value();
  if (seat.samples() >= cycle.parameters().free_samples()) {
    const Amount price{cycle.parameters().sample_price()};
    if (price > Amount{sample.max_price()}) {
      return reject(Code::fee_too_low, "this attester's free samples are used up: one now costs {}", price.text());
    }
    CROSSCHECK_TRY(debit(call.state, call.sender, price, "this sample"));
    // Were it all the attester's, an attester could open games against itself for nothing, and without end.
    pay(call, cycle, attester_of(seat), v1::REASON_SAMPLE_PRICE, price.scaled(1, 2));
    burn(call.state, price - price.scaled(1, 2));
  }
  seat.set_samples(seat.samples() + 1);
  game->await_next_move();
  return {};
}

Verdict apply(const v1::OpenNode& open, Call& call) {
  auto game = game_to_move_in(call, open.turn(), true);
  CROSSCHECK_TRY(game);
  v1::Dispute& dispute = game->dispute();
  if (is_at_leaf(dispute)) return reject(Code::not_allowed, "this dispute is at a leaf: show its rows");
  const SumTreeKind& kind = kind_of(dispute.target());
  const size_t count = nodes_to_show(dispute.position()).size();
  const auto nodes = kind.decode_all(open.nodes(), count);
  if (!nodes) return reject(Code::malformed, "this move shows {} nodes of {} bytes", count, kind.node_bytes());
  if (kind.rebuild(range_of(dispute.position()), levels_per_move, *nodes) != kind.decode(dispute.node())) {
    return reject(Code::bad_proof, "these nodes do not combine to the disputed one");
  }
  dispute.set_shown(open.nodes());
  game->record_move(true);
  game->await_next_move();
  return {};
}

Verdict apply(const v1::PickNode& pick, Call& call) {
  auto game = game_to_move_in(call, pick.turn(), false);
  CROSSCHECK_TRY(game);
  const v1::Dispute& dispute = game->dispute();
  const std::vector<LeafRange> ranges = nodes_to_show(dispute.position());
  if (pick.index() >= ranges.size()) return reject(Code::out_of_range, "only {} nodes were shown", ranges.size());
  game->go_to(ranges[pick.index()],
              kind_of(dispute.target()).decode_all(dispute.shown(), ranges.size()).value()[pick.index()]);
  game->record_move(false);
  game->await_next_move();
  return {};
}

Verdict apply(const v1::ShowLeaf& show, Call& call) {
  auto game = game_to_move_in(call, show.turn(), true);
  CROSSCHECK_TRY(game);
  if (!is_at_leaf(game->dispute())) return reject(Code::not_allowed, "this dispute has not reached a leaf");
  const auto holds = leaf_holds(call.state, game->hearing().cycle, game->hearing().draw, game->dispute(), show);
  CROSSCHECK_TRY(holds);
  game->record_move(true);
  game->end(*holds ? v1::OUTCOME_DEFENDER_WON : v1::OUTCOME_CHALLENGER_WON);
  return {};
}

void run(const v1::Turn& turn, Context& context) {
  auto game = Game::at(context, turn);
  // The move was made in time.
  if (!game) return;
  if (game->target_has_fallen()) {
    game->end(v1::OUTCOME_MOOT);
    return;
  }
  game->dispute().set_timed_out(true);
  game->end(is_defenders_move(game->dispute()) ? v1::OUTCOME_CHALLENGER_WON : v1::OUTCOME_DEFENDER_WON);
}

}  // namespace crosscheck::contracts
