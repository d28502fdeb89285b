#include "node/index/chain_reading.h"

#include <algorithm>

#include "contracts/standing_votes.h"
#include "node/api/store_services.h"

namespace crosscheck::node::index {
namespace {

namespace tables = contracts::tables;

/// Calls `visit` with the rest of each key that begins with `prefix`, and its value.
template <class Visit>
void visit_state(const Snapshot& state, ByteView prefix, const std::stop_token& stop, Visit visit) {
  constexpr size_t page_entries = 4096;
  for (Bytes after; !stop.stop_requested();) {
    const auto page = state.scan(prefix, after, page_entries);
    for (const auto& [key, value] : page) visit(ByteView(key), value);
    if (page.size() < page_entries) return;
    after = page.back().first;
  }
}

void read_items(const Store& store, const Snapshot& state, const std::stop_token& stop, Graph& graph) {
  std::vector<std::pair<Height, ItemId>> items;
  visit_state(state, Bytes{tables::items.prefix}, stop, [&](ByteView id, const Bytes& record) {
    items.emplace_back(Height{tables::items.decode(record).height()}, ItemId::of(id));
  });
  std::ranges::sort(items);
  for (const auto& [height, id] : items) {
    if (stop.stop_requested()) return;
    const bool shares_block = !graph.items().empty() && graph.items().back().height == height;
    graph.add_item(id, height, shares_block ? graph.items().back().time_ms : block_time_ms(store, height));
  }
}

void read_relations(const Snapshot& state, const std::stop_token& stop, Graph& graph) {
  struct Numbered {
    uint32_t item = no_number;
    uint32_t other = no_number;
    uint64_t cycle = 0;
  };
  std::vector<Numbered> relations(tables::relation_count.get(state).value());
  visit_state(state, Bytes{tables::relations.prefix}, stop, [&](ByteView ids, const Bytes& record) {
    const v1::Relation relation = tables::relations.decode(record);
    relations.at(relation.number() - 1) = {graph.find_item(ItemId::of(ids.substr(0, ItemId::size))),
                                           graph.find_item(ItemId::of(ids.substr(ItemId::size))), relation.cycle()};
  });
  if (stop.stop_requested()) return;
  for (const auto& [item, other, cycle] : relations) {
    if (item == no_number || other == no_number) throw DiskFault("the state lacks a relation or one of its items");
    graph.set_cycle(graph.add_relation(item, other), cycle);
  }
}

/// In the order that they were first cast.
std::vector<contracts::StandingVote> read_standing_votes(const Snapshot& state, ByteView address,
                                                         const v1::Voter& voter) {
  // The newest ride in the account. They have a column where filed ones have their ordinal.
  const auto unfiled = scoring::unpack<contracts::StandingVote>(voter.unfiled());
  std::vector<contracts::StandingVote> votes;
  if (voter.votes() > unfiled.size()) {
    visit_state(state, Bytes{tables::standing_votes.prefix}.append(address), {}, [&](ByteView, const Bytes& page) {
      std::ranges::copy(scoring::unpack<contracts::StandingVote>(page), std::back_inserter(votes));
    });
    std::ranges::sort(votes, {}, &contracts::StandingVote::ordinal);
  }
  votes.insert(votes.end(), unfiled.begin(), unfiled.end());
  return votes;
}

void read_voters(const Snapshot& state, const std::stop_token& stop, Graph& graph) {
  visit_state(state, Bytes{tables::accounts.prefix}, stop, [&](ByteView address, const Bytes& record) {
    const v1::Account account = tables::accounts.decode(record);
    if (account.voter().votes() == 0) return;
    const uint32_t voter = graph.add_voter(Address::of(address));
    for (const contracts::StandingVote vote : read_standing_votes(state, address, account.voter())) {
      if (vote.relation - 1 >= graph.relations().size()) throw DiskFault("a vote in the state names no relation");
      graph.cast(voter, vote.relation - 1, vote.value());
    }
  });
}

}  // namespace

std::optional<std::vector<v1::FinalTransaction>> read_transactions(const Store& store, Height height) {
  std::vector<v1::FinalTransaction> transactions;
  for (uint32_t next = 0;;) {
    auto page = list_transactions(store, height, next, UINT32_MAX);
    if (!page) return std::nullopt;
    std::ranges::move(*page->mutable_transactions(), std::back_inserter(transactions));
    next = page->next_index();
    if (next == 0) return transactions;
  }
}

std::optional<Document> read_document(const BlobStore& blobs, const ItemId& item) {
  const auto bytes = blobs.document(item);
  if (!bytes) return std::nullopt;
  auto document = decode_document(*bytes);
  return document ? std::optional(std::move(*document)) : std::nullopt;
}

int64_t block_time_ms(const Store& store, Height height) {
  const auto summary = store.block_summary(height);
  return summary ? summary->header().time_ms() : 0;
}

Graph read_graph(const Store& store, const Snapshot& state, const std::stop_token& stop) {
  Graph graph;
  read_items(store, state, stop, graph);
  read_relations(state, stop, graph);
  read_voters(state, stop, graph);
  graph.adopt({}, graph.rulings_under({}));
  return graph;
}

}  // namespace crosscheck::node::index
