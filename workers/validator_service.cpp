#include "workers/validator_service.h"

#include <algorithm>

#include "contracts/judge/traversal.h"

namespace crosscheck::workers {
namespace {

/// An attester that never held the rows fails its first sample. A few more catch one that held only some.
constexpr size_t samples_per_custody = 3;

/// This key's games in the current draw against one bid, or against one attester's custody of it.
std::vector<const v1::Dispute*> own_games(const Scene& scene, const v1::Target& target, bool samples) {
  std::vector<const v1::Dispute*> games;
  for (int number = static_cast<int>(scene.draw().first_dispute()); number < scene.state.disputes_size(); ++number) {
    const v1::Dispute& game = scene.state.disputes(number);
    if (scene.is_me(game.challenger()) && game.sample() == samples && game.target().bid() == target.bid() &&
        game.target().attester() == target.attester()) {
      games.push_back(&game);
    }
  }
  return games;
}

const v1::Answer* standing_custody(const Scene& scene, const v1::Seat& seat, uint32_t bid) {
  return seat.dismissed() || scene.is_me(seat.attester()) ? nullptr : contracts::find_custody(seat, bid);
}

std::vector<v1::Target> false_trees(const Scene& scene, uint32_t bid, const Workings& workings) {
  std::vector<v1::Target> targets;
  if (workings.errors.root() != contracts::root_of(scene.bid(bid).solution(), v1::TREE_ERROR)) {
    targets.push_back(target_of(bid, v1::TREE_ERROR));
  }
  for (const v1::Seat& seat : scene.draw().seats()) {
    const v1::Answer* custody = standing_custody(scene, seat, bid);
    if (custody == nullptr) continue;
    for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
      if (workings.custody_root(tree, Signature::of(seat.salt())) != contracts::custody_root(*custody, tree).hash) {
        targets.push_back(target_of(bid, tree, seat.attester()));
        break;
      }
    }
  }
  return targets;
}

/// Names a row that we lack and have not asked for. Only this key can foresee which, and it names the same one after a
/// restart.
std::optional<v1::Sample> pick_sample(const Scene& scene, uint32_t bid, const v1::Seat& seat,
                                      const std::vector<const v1::Dispute*>& taken) {
  std::vector<std::pair<v1::Tree, LeafRange>> missing;
  for (const v1::Tree tree : {v1::TREE_U, v1::TREE_V}) {
    for (const LeafRange rows : scene.bench.missing_rows(scene.cycle(), scene.bid(bid).solution(), tree)) {
      missing.emplace_back(tree, rows);
    }
  }
  static const Hasher tag = Hasher::tagged("crosscheck/sample-choice");
  HashStream choice(Hasher(tag).add(scene.key.secret()).add(seat.salt()).add_integer(bid).finish());
  constexpr int attempts = 64;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto& [tree, rows] = missing.at(choice.below(missing.size()));
    v1::Sample sample;
    sample.set_cycle(scene.number());
    sample.set_draw(scene.draw().number());
    *sample.mutable_target() = target_of(bid, tree, seat.attester());
    sample.set_row(rows.first + choice.below(rows.size()));
    const auto is_same = [&](const v1::Dispute* game) {
      return game->target().tree() == sample.target().tree() && game->position().first() == sample.row();
    };
    if (std::ranges::none_of(taken, is_same)) return sample;
  }
  return std::nullopt;
}

void sample_attesters(const Scene& scene, uint32_t bid) {
  const bool could_win = contracts::count_seats(scene.draw(), bid).is_majority();
  for (const v1::Seat& seat : scene.draw().seats()) {
    if (standing_custody(scene, seat, bid) == nullptr) continue;
    const auto taken = own_games(scene, target_of(bid, v1::TREE_U, seat.attester()), true);
    const bool is_waiting = !taken.empty() && taken.back()->outcome() == v1::OUTCOME_OPEN;
    const bool is_free = seat.samples() < scene.parameters().free_samples();
    if (taken.size() >= samples_per_custody || is_waiting || !(is_free || could_win)) continue;
    auto sample = pick_sample(scene, bid, seat, taken);
    if (!sample) continue;
    sample->set_max_price(is_free ? 0 : scene.parameters().sample_price());
    v1::Message message;
    *message.mutable_sample() = std::move(*sample);
    scene.plan.send(std::move(message));
  }
}

}  // namespace

v1::Target target_of(uint32_t bid, v1::Tree tree, ByteView attester) {
  v1::Target target;
  target.set_bid(bid);
  target.set_tree(tree);
  target.set_attester(Bytes(attester));
  return target;
}

void challenge(const Scene& scene, const v1::Target& target) {
  if (contracts::has_fallen(target, scene.bid(target.bid()), scene.draw()) ||
      !own_games(scene, target, false).empty() ||
      !scene.plan.reserve(v1::ROLE_VALIDATOR, Amount{scene.parameters().challenge_bond()})) {
    return;
  }
  v1::Message message;
  message.mutable_challenge()->set_cycle(scene.number());
  message.mutable_challenge()->set_draw(scene.draw().number());
  *message.mutable_challenge()->mutable_target() = target;
  scene.plan.send(std::move(message));
}

void ValidatorService::prepare(const v1::Parameters& parameters, Plan& plan) {
  plan.keep_bonded(v1::ROLE_VALIDATOR, Amount{parameters.challenge_bond()});
}

Verdict ValidatorService::examine(const Scene& scene, uint32_t bid, std::map<Bytes, v1::Target>& suspects) {
  auto& findings = findings_[scene.number()];
  const std::pair key(scene.draw().number(), bid);
  if (!findings.contains(key)) {
    const auto workings = scene.workings(bid);
    CROSSCHECK_TRY(workings);
    if (!*workings) {
      sample_attesters(scene, bid);
      return {};
    }
    findings[key] = false_trees(scene, bid, **workings);
  }
  for (const v1::Target& target : findings[key]) {
    if (contracts::is_custody(target)) {
      suspects.emplace(target.attester(), target);
    } else {
      challenge(scene, target);
    }
  }
  return {};
}

Verdict ValidatorService::act(const Scene& scene) {
  if (scene.cycle().stage() != v1::STAGE_CHALLENGE) return {};
  Verdict verdict =
      play_disputes(scene, [](const v1::Dispute& dispute) { return !contracts::is_defenders_move(dispute); });
  if (scene.blocks_left() == 0 || scene.plan.node_is_behind()) return verdict;
  // False bids have first call on the bond, best first, since one could win. One game is enough to unseat an attester.
  std::map<Bytes, v1::Target> suspects;
  for (const uint32_t bid : scene.cycle().examined()) {
    if (Verdict examined = examine(scene, bid, suspects); !examined) verdict = std::move(examined);
  }
  for (const auto& [attester, target] : suspects) challenge(scene, target);
  return verdict;
}

}  // namespace crosscheck::workers
