#pragma once

#include <map>

#include "contracts/tables.h"

namespace crosscheck::contracts {

struct StandingVote {
  uint32_t relation = 0;
  /// ordinal * 4 + value + 1. The ordinal counts the relations that the voter had voted on before this one.
  uint32_t packed = 0;

  static StandingVote of(uint32_t relation, uint32_t ordinal, int value) {
    return {relation, ordinal * 4 + static_cast<uint32_t>(value + 1)};
  }
  uint32_t ordinal() const { return packed / 4; }
  int value() const { return static_cast<int>(packed % 4) - 1; }
};

/// One voter's filed votes, by relation number. They sit in pages of at most 256, in order. A page that overflows
/// splits four ways by the next two low bits of the number and leaves a one-byte marker, so a look-up reads at most 16
/// small values however the voter chooses its relations.
class StandingVotes {
 public:
  StandingVotes(StateDraft& state, const Address& voter) : state_(&state), voter_(voter) {}

  std::optional<StandingVote> find(uint32_t relation);
  /// Adds the vote, or replaces the one on its relation.
  void set(StandingVote vote);
  void save();

 private:
  using Place = std::pair<uint8_t, uint32_t>;
  struct Page {
    bool split = false;
    bool changed = false;
    std::vector<StandingVote> votes;
  };

  Page& page_of(uint32_t relation);

  StateDraft* state_;
  Address voter_;
  std::map<Place, Page> pages_;
};

}  // namespace crosscheck::contracts
