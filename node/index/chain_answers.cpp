#include "node/api/store_services.h"
#include "node/index/answers.h"
#include "node/index/presenter.h"

namespace crosscheck::node::index {
namespace {

/// A full block takes over half a millisecond to look up.
constexpr uint32_t max_listed_blocks = 50;

template <class Response>
Response response_with_status(const Index& index) {
  Response response;
  *response.mutable_index() = index.view().status();
  return response;
}

}  // namespace

Result<v1::GetIndexStatusResponse> answer(Index& index, const v1::GetIndexStatusRequest& /*request*/) {
  const Index::View view = index.view();
  const Graph& graph = view->graph;
  v1::GetIndexStatusResponse response;
  *response.mutable_index() = view.status();
  response.set_items(graph.items().size());
  response.set_relations(graph.relations().size());
  response.set_votes(graph.vote_count());
  response.set_voters(graph.voters().size());
  response.set_missing_documents(graph.items().size() - graph.shown_items());
  response.set_unsearchable_items(index.archive().unsearchable_items());
  response.set_activity_height(index.archive().activity_height().value);
  return response;
}

Result<v1::WaitForChangeResponse> answer(Index& index, const v1::WaitForChangeRequest& request) {
  const Index::View view = index.view();
  v1::WaitForChangeResponse response;
  *response.mutable_index() = view.status();
  if (!request.has_revision()) return response;
  const auto touched = view->changes.since(request.revision());
  response.set_everything(!touched);
  if (!touched) return response;
  std::set<uint32_t> items;
  for (const uint32_t item : *touched) {
    if (view->graph.items()[item].story != no_number) items.insert({item, view->graph.lead_of(item)});
  }
  for (const uint32_t item : items) response.add_items(view->graph.items()[item].id.str());
  return response;
}

Result<v1::ListActivityResponse> answer(Index& index, const v1::ListActivityRequest& request) {
  const auto start = parse_position(request.cursor());
  CROSSCHECK_TRY(start);
  const auto account = parse_account(request.account(), "the account");
  if (!request.account().empty()) CROSSCHECK_TRY(account);

  auto response = response_with_status<v1::ListActivityResponse>(index);
  response.set_first_height(index.store().first_height().value);
  response.set_last_height(index.archive().activity_height().value);
  auto page = index.archive().with_activity([&](ActivityLog& log) {
    const auto place = static_cast<int64_t>(*start);
    const uint32_t limit = page_limit(request.limit());
    return account ? log.of_account(*account, place, limit) : log.of_chain({request.height()}, place, limit);
  });
  CROSSCHECK_TRY(page);
  for (v1::Activity& entry : page->entries) *response.add_entries() = std::move(entry);
  if (page->next != 0) response.set_next_cursor(std::to_string(page->next));
  return response;
}

Result<v1::ListRecentBlocksResponse> answer(Index& index, const v1::ListRecentBlocksRequest& request) {
  const auto start = parse_position(request.cursor());
  CROSSCHECK_TRY(start);
  const Store& store = index.store();
  auto response = response_with_status<v1::ListRecentBlocksResponse>(index);
  Height height = *start == 0 ? store.height() : std::min(Height{*start}, store.height());
  for (; height >= store.first_height(); --height.value) {
    const auto summary = store.block_summary(height);
    if (!summary) break;
    if (std::cmp_equal(response.blocks_size(), std::min(page_limit(request.limit()), max_listed_blocks))) {
      response.set_next_cursor(std::to_string(height.value));
      break;
    }
    v1::BlockBrief& block = *response.add_blocks();
    block.set_height(height.value);
    block.set_hash(summary->hash());
    block.set_time_ms(summary->header().time_ms());
    block.set_builder(summary->header().builder());
    block.set_transactions(store.transaction_ids(height).size());
  }
  return response;
}

Result<v1::GetActivityResponse> answer(Index& index, const v1::GetActivityRequest& request) {
  v1::GetTransactionRequest look_up;
  look_up.set_id(request.transaction());
  const auto found = get_transaction(index.store(), look_up);
  CROSSCHECK_TRY(found);
  const v1::FinalTransaction& transaction = found->transaction();
  const auto block = held_summary(index.store(), {transaction.height()});
  CROSSCHECK_TRY(block);
  auto response = response_with_status<v1::GetActivityResponse>(index);
  *response.mutable_activity() = summarise(transaction, block->header());
  *response.mutable_body() = transaction.body();
  *response.mutable_receipt() = transaction.receipt();
  return response;
}

}  // namespace crosscheck::node::index
