#include "node/api/api.h"

namespace crosscheck::node {
namespace {

constexpr size_t api_worker_threads = 2;
constexpr size_t max_open_bytes = size_t{256} << 20U;

bool asks_to_wait(const Call::Message& request) {
  if (const auto* submit = dynamic_cast<const v1::SubmitRequest*>(&request)) return submit->wait_ms() > 0;
  if (const auto* status = dynamic_cast<const v1::GetStatusRequest*>(&request)) return status->wait_ms() > 0;
  return false;
}

template <class Id>
Result<Id> requested_id(ByteView bytes) {
  if (const auto id = Id::parse(bytes)) return *id;
  return reject(Code::malformed, "an id has {} bytes, not {}", Id::size, bytes.size());
}

}  // namespace

template <class Request>
void Api::route(Handler handler) {
  handlers_.emplace(Request::descriptor(), std::move(handler));
}

template <class Request, class Response>
void Api::route(Result<Response> (Api::*method)(const Request&)) {
  route<Request>([this, method](OpenCall call) { call->answer((this->*method)(call->request<Request>())); });
}

template <class Request>
auto Api::view(const Request& request) -> decltype(contracts::view(std::declval<Snapshot>(), request)) {
  return contracts::view(*store_->snapshot(), request);
}

Api::Api(Store& store, Submitter& submitter, Exchange& exchange, const TaskQueue::OnException& on_exception)
    : store_(&store),
      exchange_(&exchange),
      waiting_room_(store, submitter, exchange, on_exception),
      workers_(api_worker_threads, on_exception) {
  route<v1::GetStatusRequest>([this](OpenCall call) { waiting_room_.status(std::move(call)); });
  route<v1::SubmitRequest>([this](OpenCall call) { submit(std::move(call)); });
  route(&Api::get_block);
  route(&Api::get_receipt);
  route(&Api::get_item);
  route(&Api::view<v1::GetChainRequest>);
  route(&Api::view<v1::GetAccountRequest>);
  route(&Api::view<v1::GetRelationRequest>);
  route(&Api::view<v1::GetParticipantRequest>);
  route(&Api::view<v1::GetCycleRequest>);
  route(&Api::view<v1::GetRowsRequest>);
  route(&Api::put_factors);
  route(&Api::get_factors);
}

void Api::serve(const Call::Message& request, Call::Message& response, Call::Done done) {
  Budget& budget = asks_to_wait(request) ? waiting_budget_ : prompt_budget_;
  // A request of many empty parts takes thirty times more memory than it did on the wire.
  const size_t bytes = request.SpaceUsedLong();
  const size_t open_calls = ++budget.calls;
  const size_t open_bytes = budget.bytes += bytes;
  auto call =
      std::make_unique<Call>(request, response, [&budget, bytes, done = std::move(done)](const Verdict& verdict) {
        --budget.calls;
        budget.bytes -= bytes;
        done(verdict);
      });
  if (open_calls > max_open_calls || open_bytes > max_open_bytes) {
    return call->finish(reject(Code::busy, "the node has too many calls open; try again shortly"));
  }
  const Handler& handler = handlers_.at(request.GetDescriptor());
  workers_.post([&handler, call = std::move(call)]() mutable { handler(std::move(call)); });
}

void Api::stop() {
  workers_.stop();
  waiting_room_.stop();
}

Result<v1::GetBlockResponse> Api::get_block(const v1::GetBlockRequest& request) {
  const Height height{request.height()};
  const Height latest = store_->height();
  auto summary = height <= latest ? store_->block_summary(height) : std::nullopt;
  if (!summary)
    return reject(Code::not_found, "there is no block {} yet; the latest is {}", height.value, latest.value);
  v1::GetBlockResponse response;
  response.set_hash(summary->hash());
  *response.mutable_header() = std::move(*summary->mutable_header());
  response.set_state_root(summary->state_root());
  for (const TransactionId& id : store_->transaction_ids(height)) response.add_transaction_ids(id.str());
  for (v1::Event& event : store_->block_events(height)) *response.add_events() = std::move(event);
  return response;
}

Result<v1::GetReceiptResponse> Api::get_receipt(const v1::GetReceiptRequest& request) {
  const auto id = requested_id<TransactionId>(request.id());
  CROSSCHECK_TRY(id);
  auto found = store_->receipt(*id);
  if (!found || found->height > store_->height()) {
    return reject(Code::not_found, "no block holds the transaction {}", id->hex());
  }
  v1::GetReceiptResponse response;
  *response.mutable_receipt() = std::move(found->receipt);
  response.set_height(found->height.value);
  return response;
}

Result<v1::GetItemResponse> Api::get_item(const v1::GetItemRequest& request) {
  const auto id = requested_id<ItemId>(request.id());
  CROSSCHECK_TRY(id);
  auto item = contracts::find_item(*store_->snapshot(), *id);
  if (!item) return reject(Code::not_found, "nobody has posted that item");
  v1::GetItemResponse response;
  *response.mutable_item() = std::move(*item);
  response.set_document(store_->blobs().document(*id).value_or(""));
  return response;
}

Result<v1::PutFactorsResponse> Api::put_factors(const v1::PutFactorsRequest& request) {
  CROSSCHECK_TRY(exchange_->put_chunk(request.chunk()));
  return v1::PutFactorsResponse();
}

Result<v1::GetFactorsResponse> Api::get_factors(const v1::GetFactorsRequest& request) {
  auto chunk = exchange_->find_chunk(request.root(), request.rows(), request.index());
  CROSSCHECK_TRY(chunk);
  v1::GetFactorsResponse response;
  *response.mutable_chunk() = std::move(*chunk);
  return response;
}

void Api::submit(OpenCall call) {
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

Result<std::map<size_t, Posting>> Api::take_documents(const v1::SubmitRequest& request) {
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
