#include "contracts/news.h"

#include <algorithm>

#include "contracts/ledger.h"
#include "contracts/vote_pages.h"

namespace crosscheck::contracts {
namespace {

constexpr uint32_t tallies_per_page = 64;
/// Then neither a column nor a voter's count of votes can outgrow its 30 bits.
constexpr uint32_t max_relations = scoring::max_columns - 1;

size_t tally_offset(uint32_t relation) { return relation % tallies_per_page * sizeof(Tally); }

void move_vote(StateDraft& state, uint32_t relation, std::optional<int> from, int to) {
  if (from == to) return;
  Bytes page = tables::tallies.get(state, relation / tallies_per_page);
  page.resize(tallies_per_page * sizeof(Tally));
  auto tally = load<Tally>(page, tally_offset(relation));
  if (from) --tally.at(*from + 1);
  ++tally.at(to + 1);
  std::memcpy(&page[tally_offset(relation)], tally.data(), sizeof tally);
  tables::tallies.put(state, relation / tallies_per_page, std::move(page));
}

Verdict check_posted(const StateReader& state, const ItemId& first, const ItemId& second) {
  if (!state.get(tables::items.key(first)) || !state.get(tables::items.key(second))) {
    return reject(Code::not_found, "one of the two items is not on the chain: post it first");
  }
  return {};
}

Result<uint32_t> number_new_relation(StateDraft& state, const ItemId& first, const ItemId& second) {
  CROSSCHECK_TRY(check_posted(state, first, second));
  v1::Counter count = tables::relation_count.get(state);
  if (count.value() >= max_relations) return reject(Code::out_of_range, "the chain can hold no more relations");
  count.set_value(count.value() + 1);
  tables::relation_count.put(state, count);
  return static_cast<uint32_t>(count.value());
}

/// Hands out the voting cycle's next columns, and touches its record only if it does.
class ColumnDealer {
 public:
  explicit ColumnDealer(Call& call) : call_(&call) {}

  uint32_t take() {
    if (!next_) next_ = tables::cycles.get(call_->state, call_->voting_cycle).columns();
    return (*next_)++;
  }

  void save() {
    if (!next_) return;
    v1::Cycle cycle = tables::cycles.get(call_->state, call_->voting_cycle);
    cycle.set_columns(*next_);
    contracts::save(*call_, cycle);
  }

 private:
  Call* call_;
  std::optional<uint32_t> next_;
};

}  // namespace

Verdict apply(const v1::PostItem& post, Call& call) {
  const ItemId id = ItemId::of(post.item());
  // Two people may post one story at once, and neither should lose the votes that travel with it.
  if (call.state.get(tables::items.key(id))) return {};
  v1::Item item;
  item.set_poster(call.sender.str());
  item.set_height(call.height.value);
  tables::items.put(call.state, id, item);
  call.events.emplace_back().set_item_posted(post.item());
  return {};
}

Verdict apply(const v1::Ballot& ballot, Call& call) {
  v1::Account account = tables::accounts.get(call.state, call.sender);
  VoteBook book(call.state, call.sender, *account.mutable_voter());
  book.turn_to(call.voting_cycle);
  ColumnDealer columns(call);
  uint64_t relations_written = 0;

  for (const v1::Vote& vote : ballot.votes()) {
    const auto [first, second] = std::minmax({ItemId::of(vote.item_a()), ItemId::of(vote.item_b())});
    v1::Relation relation = tables::relations.get(call.state, first, second);
    bool changed = relation.number() == 0;
    if (changed) {
      const auto number = number_new_relation(call.state, first, second);
      CROSSCHECK_TRY(number);
      relation.set_number(*number);
    }
    const auto old_value = book.recast(relation.number(), vote.value());
    if (!old_value) {
      if (book.row_has_room() && relation.cycle() != call.voting_cycle) {
        relation.set_cycle(call.voting_cycle);
        relation.set_column(columns.take());
        changed = true;
      }
      book.add(relation.number(), scoring::Cell::of(relation.column(), vote.value()));
    }
    if (changed) {
      tables::relations.put(call.state, first, second, relation);
      ++relations_written;
    }
    move_vote(call.state, relation.number(), old_value, vote.value());
  }

  const Amount column_fees = Amount{call.parameters.base_fee()} * relations_written;
  CROSSCHECK_TRY(debit(account, column_fees, "this ballot's new columns"));
  call.surcharge += column_fees;
  columns.save();
  book.save();
  tables::accounts.put(call.state, call.sender, account);
  return {};
}

Result<Tally> read_tally(const StateReader& state, const ItemId& one, const ItemId& other) {
  const auto [first, second] = std::minmax(one, other);
  const auto relation = tables::relations.find(state, first, second);
  if (!relation) {
    CROSSCHECK_TRY(check_posted(state, first, second));
    return Tally{};
  }
  return load<Tally>(tables::tallies.get(state, relation->number() / tallies_per_page),
                     tally_offset(relation->number()));
}

}  // namespace crosscheck::contracts
