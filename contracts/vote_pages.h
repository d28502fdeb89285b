#pragma once

#include "contracts/scoring/matrix.h"
#include "contracts/standing_votes.h"

namespace crosscheck::contracts {

/// A row is stored as its cells, this many to a page.
inline constexpr uint32_t cells_per_page = 64;

/// The filed votes of a voter's row in a cycle.
std::vector<scoring::Cell> read_row(const StateReader& state, uint64_t cycle, const Address& voter);
scoring::Cell read_cell(const StateReader& state, uint64_t cycle, const Address& voter, uint32_t position);

/// All of one voter's votes, opened for change.
///
/// The cost of a vote is the number of authenticated keys that it writes. So first-time votes gather in the voter's
/// account, 8 bytes each (relation number, then cell), and every 64 are filed at once: as one page of the cycle's
/// row, and among the standing votes.
class VoteBook {
 public:
  /// `record` is the voter's part of its account, which the caller stores after save().
  VoteBook(StateDraft& state, const Address& voter, v1::Voter& record);

  /// Files the votes of an earlier cycle, after which changing them no longer touches its row.
  void turn_to(uint64_t cycle);
  void file();

  /// Changes the voter's vote on this relation, if it has one, and returns the old value.
  std::optional<int> recast(uint32_t relation, int value);
  bool row_has_room() const { return row_length() < scoring::max_row_votes; }
  /// Adds a first-time vote. The cell's column means nothing once the row is full.
  void add(uint32_t relation, scoring::Cell cell);

  void save();

 private:
  struct Unfiled {
    uint32_t relation;
    scoring::Cell cell;
  };

  uint32_t row_length() const { return record_->votes() - record_->votes_before_cycle(); }
  void write_row_page();

  StateDraft* state_;
  Address voter_;
  v1::Voter* record_;
  std::vector<Unfiled> unfiled_;
  StandingVotes standing_;
};

}  // namespace crosscheck::contracts
