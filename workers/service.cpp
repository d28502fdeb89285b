#include "workers/service.h"

#include "contracts/judge/traversal.h"
#include "workers/moves.h"

namespace crosscheck::workers {

Verdict play_disputes(const Scene& scene, const std::function<bool(const v1::Dispute&)>& is_mine) {
  if (scene.cycle().open_disputes() == 0) return {};
  // By bid, so that each one's trees are loaded once.
  std::multimap<uint32_t, const v1::Dispute*> waiting;
  for (const v1::Dispute& dispute : scene.state.disputes()) {
    const v1::Target& target = dispute.target();
    if (contracts::awaits(dispute, scene.key.address()) && is_mine(dispute) &&
        !contracts::has_fallen(target, scene.bid(target.bid()), scene.draw())) {
      waiting.emplace(target.bid(), &dispute);
    }
  }
  // Trouble with one bid must not cost the games about another.
  Verdict verdict;
  for (const auto& [bid, dispute] : waiting) {
    const auto workings = scene.workings(bid);
    if (!workings) {
      verdict = std::unexpected(workings.error());
    } else if (!*workings) {
      verdict = reject(Code::not_found,
                       "a dispute in cycle {} needs bid {}'s factors, which are neither on disk nor at the node",
                       scene.number(), bid);
    } else if (auto move = next_move(scene.number(), scene.draw(), *dispute, **workings)) {
      scene.plan.send(std::move(*move));
    }
  }
  return verdict;
}

}  // namespace crosscheck::workers
