#include "contracts/judge/ranking.h"

namespace crosscheck::contracts {
namespace {

bool ranks_before(const v1::RankedBid& left, const v1::RankedBid& right) {
  return std::pair(left.rsbe(), left.bid()) < std::pair(right.rsbe(), right.bid());
}

}  // namespace

void rank_bid(StateDraft& state, v1::Cycle& cycle, const v1::Bid& bid) {
  v1::RankedBid entry;
  entry.set_rsbe(bid.rsbe());
  entry.set_bid(bid.number());
  uint32_t place = cycle.ranked_bids();
  cycle.set_ranked_bids(place + 1);
  for (; place > 0; place = (place - 1) / 2) {
    const v1::RankedBid parent = tables::ranking.get(state, cycle.number(), (place - 1) / 2);
    if (ranks_before(parent, entry)) break;
    tables::ranking.put(state, cycle.number(), place, parent);
  }
  tables::ranking.put(state, cycle.number(), place, entry);
}

uint32_t take_best_bid(StateDraft& state, v1::Cycle& cycle) {
  invariant(cycle.ranked_bids() > 0, "a bid is waiting");
  const auto at = [&](uint64_t place) { return tables::ranking.get(state, cycle.number(), place); };
  const uint32_t best = at(0).bid();
  const uint32_t size = cycle.ranked_bids() - 1;
  cycle.set_ranked_bids(size);
  const v1::RankedBid last = at(size);
  uint64_t place = 0;
  for (uint64_t child = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size && ranks_before(at(child + 1), at(child))) ++child;
    if (ranks_before(last, at(child))) break;
    tables::ranking.put(state, cycle.number(), place, at(child));
    place = child;
  }
  tables::ranking.put(state, cycle.number(), place, last);
  tables::ranking.erase(state, cycle.number(), size);
  return best;
}

}  // namespace crosscheck::contracts
