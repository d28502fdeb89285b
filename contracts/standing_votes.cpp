#include "contracts/standing_votes.h"

#include <algorithm>

#include "contracts/scoring/matrix.h"

namespace crosscheck::contracts {
namespace {

constexpr size_t standing_votes_per_page = 256;
constexpr ByteView split_marker = "S";

}  // namespace

StandingVotes::Page& StandingVotes::page_of(uint32_t relation) {
  for (uint8_t depth = 0;; ++depth) {
    const auto low_bits = static_cast<uint32_t>(relation % (uint64_t{1} << (2U * depth)));
    const auto [entry, unread] = pages_.try_emplace({depth, low_bits});
    Page& page = entry->second;
    if (unread) {
      const Bytes bytes = tables::standing_votes.get(*state_, voter_, depth, low_bits);
      page.split = bytes == split_marker;
      page.votes = scoring::unpack<StandingVote>(bytes);
    }
    if (!page.split) return page;
  }
}

std::optional<StandingVote> StandingVotes::find(uint32_t relation) {
  const auto& votes = page_of(relation).votes;
  const auto vote = std::ranges::lower_bound(votes, relation, {}, &StandingVote::relation);
  return vote != votes.end() && vote->relation == relation ? std::optional(*vote) : std::nullopt;
}

void StandingVotes::set(StandingVote vote) {
  Page& page = page_of(vote.relation);
  page.changed = true;
  const auto place = std::ranges::lower_bound(page.votes, vote.relation, {}, &StandingVote::relation);
  if (place != page.votes.end() && place->relation == vote.relation) {
    *place = vote;
    return;
  }
  page.votes.insert(place, vote);
  if (page.votes.size() <= standing_votes_per_page) return;
  page.split = true;
  for (const StandingVote moved : std::exchange(page.votes, {})) set(moved);
}

void StandingVotes::save() {
  for (auto& [place, page] : pages_) {
    if (!std::exchange(page.changed, false)) continue;
    tables::standing_votes.put(*state_, voter_, place.first, place.second,
                               Bytes(page.split ? split_marker : view_of(std::span(page.votes))));
  }
}

}  // namespace crosscheck::contracts
