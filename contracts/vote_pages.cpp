#include "contracts/vote_pages.h"

#include <algorithm>

#include "contracts/participants.h"

namespace crosscheck::contracts {

using scoring::Cell;

std::vector<Cell> read_row(const StateReader& state, uint64_t cycle, const Address& voter) {
  Bytes cells;
  for (uint32_t page = 0; cells.size() == size_t{page} * cells_per_page * sizeof(Cell); ++page) {
    cells += tables::row_pages.get(state, cycle, voter, page);
  }
  return scoring::unpack<Cell>(cells);
}

Cell read_cell(const StateReader& state, uint64_t cycle, const Address& voter, uint32_t position) {
  return scoring::unpack<Cell>(tables::row_pages.get(state, cycle, voter, position / cells_per_page))
      .at(position % cells_per_page);
}

VoteBook::VoteBook(StateDraft& state, const Address& voter, v1::Voter& record)
    : state_(&state),
      voter_(voter),
      record_(&record),
      unfiled_(scoring::unpack<Unfiled>(record.unfiled())),
      standing_(state, voter) {}

void VoteBook::turn_to(uint64_t cycle) {
  if (record_->cycle() == cycle) return;
  file();
  record_->set_cycle(cycle);
  record_->set_votes_before_cycle(record_->votes());
}

void VoteBook::write_row_page() {
  const auto first = static_cast<uint32_t>(row_length() - unfiled_.size());
  // A row that was not revealed in time will never be read.
  if (first >= scoring::max_row_votes || tables::cycles.get(*state_, record_->cycle()).stage() > v1::STAGE_REVEAL) {
    return;
  }
  if (first == 0) enlist(*state_, record_->cycle(), voter_);
  Bytes page;
  for (size_t index = 0; index < unfiled_.size() && first + index < scoring::max_row_votes; ++index) {
    append_little_endian(page, unfiled_[index].cell.packed);
  }
  tables::row_pages.put(*state_, record_->cycle(), voter_, first / cells_per_page, std::move(page));
}

void VoteBook::file() {
  if (unfiled_.empty()) return;
  write_row_page();
  auto ordinal = static_cast<uint32_t>(record_->votes() - unfiled_.size());
  for (const auto& [relation, cell] : unfiled_) standing_.set(StandingVote::of(relation, ordinal++, cell.value()));
  unfiled_.clear();
}

std::optional<int> VoteBook::recast(uint32_t relation, int value) {
  if (const auto vote = std::ranges::find(unfiled_, relation, &Unfiled::relation); vote != unfiled_.end()) {
    return std::exchange(vote->cell, Cell::of(vote->cell.column(), value)).value();
  }
  const auto old = record_->votes() == unfiled_.size() ? std::nullopt : standing_.find(relation);
  if (!old) return std::nullopt;
  if (old->value() == value) return value;
  standing_.set(StandingVote::of(relation, old->ordinal(), value));

  const uint32_t position = old->ordinal() - record_->votes_before_cycle();
  if (old->ordinal() >= record_->votes_before_cycle() && position < scoring::max_row_votes) {
    const uint32_t page = position / cells_per_page;
    auto cells = scoring::unpack<Cell>(tables::row_pages.get(*state_, record_->cycle(), voter_, page));
    Cell& cell = cells.at(position % cells_per_page);
    cell = Cell::of(cell.column(), value);
    tables::row_pages.put(*state_, record_->cycle(), voter_, page, Bytes(view_of(std::span(cells))));
  }
  return old->value();
}

void VoteBook::add(uint32_t relation, Cell cell) {
  unfiled_.push_back({relation, cell});
  record_->set_votes(record_->votes() + 1);
  if (unfiled_.size() == cells_per_page) file();
}

void VoteBook::save() {
  standing_.save();
  record_->set_unfiled(Bytes(view_of(std::span(unfiled_))));
}

}  // namespace crosscheck::contracts
