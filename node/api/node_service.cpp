#include "node/api/node_service.h"

#include "contracts/views.h"
#include "node/api/store_services.h"

namespace crosscheck::node {

template <class Request>
void NodeService::add_view(Routes& routes) {
  routes.add<Request>([this](const Request& request) { return contracts::view(*store_->snapshot(), request); });
}

NodeService::NodeService(Routes& routes, Store& store, Submitter& submitter, Exchange& exchange,
                         const TaskQueue::OnException& on_exception)
    : store_(&store), exchange_(&exchange), waiting_room_(store, submitter, exchange, on_exception) {
  routes.on_stop([this] { waiting_room_.stop(); });
  routes.add_deferred<v1::GetStatusRequest>([this](OpenCall call) { waiting_room_.status(std::move(call)); });
  routes.add_deferred<v1::SubmitRequest>([this](OpenCall call) { submit(std::move(call)); }, max_request_bytes);
  routes.add<v1::GetBlockRequest>([this](const v1::GetBlockRequest& request) { return get_block(request); });
  routes.add<v1::GetReceiptRequest>([this](const v1::GetReceiptRequest& request) { return get_receipt(request); });
  routes.add<v1::GetItemRequest>([this](const v1::GetItemRequest& request) { return get_item(request); });
  add_view<v1::GetChainRequest>(routes);
  add_view<v1::GetAccountRequest>(routes);
  add_view<v1::GetRelationRequest>(routes);
  add_view<v1::GetParticipantRequest>(routes);
  add_view<v1::GetCycleRequest>(routes);
  add_view<v1::GetRowsRequest>(routes);
  routes.add<v1::PutFactorsRequest>([this](const v1::PutFactorsRequest& request) { return put_factors(request); },
                                    max_request_bytes);
  routes.add<v1::GetFactorsRequest>([this](const v1::GetFactorsRequest& request) { return get_factors(request); });
}

Result<v1::GetBlockResponse> NodeService::get_block(const v1::GetBlockRequest& request) {
  const Height height{request.height()};
  auto summary = held_summary(*store_, height);
  CROSSCHECK_TRY(summary);
  v1::GetBlockResponse response;
  response.set_hash(summary->hash());
  *response.mutable_header() = std::move(*summary->mutable_header());
  response.set_state_root(summary->state_root());
  for (const TransactionId& id : store_->transaction_ids(height)) response.add_transaction_ids(id.str());
  for (v1::Event& event : store_->block_events(height)) *response.add_events() = std::move(event);
  // Pruning may have emptied it meanwhile.
  if (height.value > 0) CROSSCHECK_TRY(store_->check_held(height));
  return response;
}

Result<v1::GetReceiptResponse> NodeService::get_receipt(const v1::GetReceiptRequest& request) {
  auto found = final_receipt(*store_, request.id());
  CROSSCHECK_TRY(found);
  v1::GetReceiptResponse response;
  *response.mutable_receipt() = std::move(found->receipt);
  response.set_height(found->height.value);
  return response;
}

Result<v1::GetItemResponse> NodeService::get_item(const v1::GetItemRequest& request) {
  const auto id = ItemId::parse(request.id());
  if (!id) return reject(Code::malformed, "an id has {} bytes, not {}", ItemId::size, request.id().size());
  auto item = contracts::find_item(*store_->snapshot(), *id);
  if (!item) return reject(Code::not_found, "nobody has posted that item");
  v1::GetItemResponse response;
  *response.mutable_item() = std::move(*item);
  response.set_document(store_->blobs().document(*id).value_or(""));
  return response;
}

Result<v1::PutFactorsResponse> NodeService::put_factors(const v1::PutFactorsRequest& request) {
  CROSSCHECK_TRY(exchange_->put_chunk(request.chunk()));
  return v1::PutFactorsResponse();
}

Result<v1::GetFactorsResponse> NodeService::get_factors(const v1::GetFactorsRequest& request) {
  auto chunk = exchange_->find_chunk(request.root(), request.rows(), request.index());
  CROSSCHECK_TRY(chunk);
  v1::GetFactorsResponse response;
  *response.mutable_chunk() = std::move(*chunk);
  return response;
}

void NodeService::submit(OpenCall call) {
  const auto& request = call->request<v1::SubmitRequest>();
  if (request.transactions_size() > max_submitted || request.documents_size() > max_submitted) {
    return call->finish(
        reject(Code::oversized, "one call takes at most {0} transactions and {0} documents", max_submitted));
  }
  auto postings = take_documents(request);
  if (!postings) return call->finish(std::unexpected(postings.error()));
  if (request.transactions().empty()) return call->finish();
  waiting_room_.submit(std::move(call), std::move(*postings));
}

Result<std::map<size_t, Posting>> NodeService::take_documents(const v1::SubmitRequest& request) {
  std::map<size_t, Posting> postings;
  if (request.documents().empty()) return postings;
  Documents documents;
  for (const Bytes& document : request.documents()) {
    CROSSCHECK_TRY(DocumentShelf::check_size(document));
    documents.emplace(item_id(document), std::make_shared<const Bytes>(document));
  }
  documents = exchange_->supply(std::move(documents));
  if (documents.empty()) return postings;
  if (!exchange_->has_room()) return reject(Code::busy, "the node holds too many pending documents; try again shortly");

  std::set<ItemId> posted;
  bool all_decoded = true;
  for (int index = 0; index < request.transactions_size(); ++index) {
    auto transaction = Transaction::decode(request.transactions(index));
    all_decoded = all_decoded && transaction;
    if (!transaction) continue;
    Posting posting = Posting::of(std::make_shared<const Transaction>(std::move(*transaction)), documents);
    for (const auto& document : posting.documents) posted.insert(document.first);
    if (!posting.documents.empty()) postings.emplace(index, std::move(posting));
  }
  // The stray document may belong to a transaction that does not decode, whose own refusal will say more.
  if (all_decoded && posted.size() < documents.size()) {
    return reject(Code::malformed, "a document hashes to no item that is on chain or that these transactions post");
  }
  return postings;
}

}  // namespace crosscheck::node
