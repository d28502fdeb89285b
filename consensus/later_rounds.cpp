#include "consensus/later_rounds.h"

#include <algorithm>
#include <map>

namespace crosscheck::consensus {

void LaterRounds::note(const Signed& message, bool keep) {
  Latest& latest = by_producer_.at(message.producer);
  if (message.statement.round < latest.round) return;
  if (message.statement.round > latest.round) latest = {.round = message.statement.round};
  const auto same_step = [&](const Signed& kept) { return kept.statement.step == message.statement.step; };
  if (keep && std::ranges::none_of(latest.kept, same_step)) latest.kept.push_back(message);
}

Round LaterRounds::honest_round() const {
  std::map<Round, uint64_t, std::greater<>> power_by_round;
  for (ProducerIndex producer = 0; producer < by_producer_.size(); ++producer) {
    power_by_round[by_producer_[producer].round] += producers_->power(producer);
  }
  uint64_t reached = 0;
  for (const auto& [round, power] : power_by_round) {
    reached += power;
    if (producers_->includes_honest(reached)) return round;
  }
  return 0;
}

std::vector<Signed> LaterRounds::release(Round round) {
  std::vector<Signed> released;
  for (Latest& latest : by_producer_) {
    if (latest.round > round) continue;
    released.insert(released.end(), latest.kept.begin(), latest.kept.end());
    latest.kept.clear();
  }
  return released;
}

}  // namespace crosscheck::consensus
