#include <map>

#include "lab/scores/simulation.h"

namespace crosscheck::lab {

/// Each item has one peer among those online, which is sent every score and answers with their plain average.
void simulate_vuze(ScoreWorld& world) {
  const credibility::ScoreMatrix& matrix = *world.matrix;
  const std::vector<size_t> online = world.online_peers();
  std::vector<size_t> keepers(matrix.items);
  for (size_t& keeper : keepers) keeper = online[world.random() % online.size()];

  credibility::ScoreMatrix arrived{matrix.items};
  std::map<std::pair<size_t, size_t>, bool> letters;
  for (size_t annotator = 0; annotator < matrix.rows.size(); ++annotator) {
    auto& row = arrived.rows.emplace_back();
    if (!world.is_online[world.peer_of(annotator)]) continue;
    for (const credibility::Score& score : matrix.rows[annotator]) {
      const auto [letter, is_new] = letters.try_emplace({world.peer_of(annotator), keepers[score.item]});
      const auto [from, to] = letter->first;
      if (is_new) letter->second = world.send(from, to);
      if (is_new && letter->second) world.send(to, from);
      if (letter->second) row.push_back(score);
    }
  }
  world.outcome.results = credibility::find_scores(arrived, {credibility::Method::average}).results;
  world.outcome.rounds = 2;
}

}  // namespace crosscheck::lab
