#include <google/protobuf/wire_format_lite.h>

#include "node/api/store_services.h"

namespace crosscheck::node {
namespace {

constexpr uint32_t usual_page_length = 100;
constexpr uint32_t max_page_length = 1000;
constexpr size_t max_page_bytes = size_t{1} << 20U;
constexpr int max_events_per_message = 256;
constexpr size_t recent_event_blocks = 16;

uint32_t page_length(uint32_t limit) { return limit == 0 ? usual_page_length : std::min(limit, max_page_length); }

/// For a part of a block that is not there. Pruning may have taken it a moment ago.
std::unexpected<Error> missing_part(const Store& store, Height height) {
  CROSSCHECK_TRY(store.check_held(height));
  throw DiskFault(fmt::format("block {} in the store is damaged; run `crosscheck verify`", height.value));
}

Result<v1::ListedBlock> brief_of(const Store& store, Height height) {
  auto summary = held_summary(store, height);
  CROSSCHECK_TRY(summary);
  v1::ListedBlock brief;
  brief.set_hash(summary->hash());
  *brief.mutable_header() = std::move(*summary->mutable_header());
  brief.set_state_root(summary->state_root());
  brief.set_transactions(store.transaction_ids(height).size());
  // Pruning may have emptied it meanwhile.
  CROSSCHECK_TRY(store.check_held(height));
  return brief;
}

Result<v1::ListBlocksResponse> list_blocks(const Store& store, const v1::ListBlocksRequest& request) {
  v1::ListBlocksResponse response;
  const Height latest = store.height();
  Height height = request.first_height() == 0 ? store.first_height() : Height{request.first_height()};
  for (uint32_t room = page_length(request.limit()); room > 0 && height <= latest; --room, height = height + 1) {
    auto brief = brief_of(store, height);
    CROSSCHECK_TRY(brief);
    *response.add_blocks() = std::move(*brief);
  }
  if (height <= latest) response.set_next_height(height.value);
  return response;
}

/// The blocks that a stream has yet to read.
struct BlockRange {
  const Store* store;
  Height next;
  uint64_t last;

  BlockRange(const Store& blocks, uint64_t first_height, uint64_t last_height)
      : store(&blocks), next(first_height == 0 ? blocks.height() + 1 : Height{first_height}), last(last_height) {}

  /// Nothing if the next block is ready.
  std::optional<StreamStep> pause() const {
    if (last != 0 && next.value > last) return StreamStep::end;
    return next > store->height() ? std::optional(StreamStep::await_block) : std::nullopt;
  }
};

struct BlockSource {
  BlockRange range;

  Result<StreamStep> operator()(v1::StreamBlocksResponse& message) {
    if (const auto pause = range.pause()) return *pause;
    auto brief = brief_of(*range.store, range.next);
    CROSSCHECK_TRY(brief);
    *message.mutable_block() = std::move(*brief);
    range.next = range.next + 1;
    return StreamStep::send;
  }
};

/// Gathering a block's events takes a read for each transaction, so streams share the result. They all run on one
/// thread.
class RecentEvents {
 public:
  /// Good until the next call.
  Result<std::span<const v1::FinalEvent>> of_block(const Store& store, Height height) {
    const auto known = std::ranges::find(blocks_, height, &Entry::first);
    if (known != blocks_.end()) return known->second;
    std::vector<v1::FinalEvent> events;
    for (const TransactionId& id : store.transaction_ids(height)) {
      auto final = store.receipt(id);
      if (!final) return missing_part(store, height);
      for (v1::Event& event : *final->receipt.mutable_events()) {
        *events.emplace_back().mutable_event() = std::move(event);
        events.back().set_transaction_id(id.str());
      }
    }
    for (v1::Event& event : store.block_events(height)) *events.emplace_back().mutable_event() = std::move(event);
    CROSSCHECK_TRY(store.check_held(height));
    if (blocks_.size() == recent_event_blocks) blocks_.pop_front();
    return blocks_.emplace_back(height, std::move(events)).second;
  }

 private:
  using Entry = std::pair<Height, std::vector<v1::FinalEvent>>;
  std::deque<Entry> blocks_;
};

struct EventSource {
  std::shared_ptr<RecentEvents> recent;
  BlockRange range;
  uint32_t index;
  Bytes account;
  bool has_begun = false;

  Result<StreamStep> operator()(v1::StreamEventsResponse& message) {
    message.set_height(range.next.value);
    if (std::exchange(has_begun, true)) {
      if (const auto pause = range.pause()) return *pause;
      CROSSCHECK_TRY(read_on(message));
      if (message.events().empty()) return StreamStep::look_further;
    }
    message.mutable_next()->set_height(range.next.value);
    message.mutable_next()->set_index(index);
    return StreamStep::send;
  }

  Verdict read_on(v1::StreamEventsResponse& message) {
    const auto events = recent->of_block(*range.store, range.next);
    CROSSCHECK_TRY(events);
    for (; index < events->size() && message.events_size() < max_events_per_message; ++index) {
      const v1::FinalEvent& event = (*events)[index];
      if (account.empty() || event.event().payment().account() == account) *message.add_events() = event;
    }
    if (index < events->size()) return {};
    range.next = range.next + 1;
    index = 0;
    return {};
  }
};

}  // namespace

Result<v1::BlockSummary> held_summary(const Store& store, Height height) {
  const Height latest = store.height();
  if (height > latest) {
    return reject(Code::not_found, "there is no block {} yet; the latest is {}", height.value, latest.value);
  }
  auto summary = store.block_summary(height);
  if (height.value > 0) CROSSCHECK_TRY(store.check_held(height));
  if (!summary) return missing_part(store, height);
  return std::move(*summary);
}

Result<FinalReceipt> final_receipt(const Store& store, ByteView transaction_id) {
  const auto id = TransactionId::parse(transaction_id);
  if (!id) return reject(Code::malformed, "an id has {} bytes, not {}", TransactionId::size, transaction_id.size());
  auto found = store.receipt(*id);
  if (found && found->height <= store.height()) return std::move(*found);
  if (const Height first = store.first_height(); first > Height{1}) {
    return reject(Code::not_found, "no block from {} on holds the transaction {}, and this node has none older",
                  first.value, id->hex());
  }
  return reject(Code::not_found, "no block holds the transaction {}", id->hex());
}

/// It skips the transactions before the page unparsed, since a block can hold tens of thousands.
Result<v1::ListTransactionsResponse> list_transactions(const Store& store, Height height, uint32_t first_index,
                                                       uint32_t length) {
  using Wire = google::protobuf::internal::WireFormatLite;
  CROSSCHECK_TRY(held_summary(store, height));
  v1::ListTransactionsResponse page;
  if (height == Height{0}) return page;
  const auto block = store.encoded_block(height);
  if (!block) return missing_part(store, height);
  google::protobuf::io::CodedInputStream input(unsigned_data(*block), static_cast<int>(block->size()));
  size_t page_bytes = 0;
  uint32_t passed = 0;
  while (const uint32_t tag = input.ReadTag()) {
    if (Wire::GetTagFieldNumber(tag) != v1::Block::kTransactionsFieldNumber || passed++ < first_index) {
      if (!Wire::SkipField(&input, tag)) return missing_part(store, height);
      continue;
    }
    if (std::cmp_equal(page.transactions_size(), length) || page_bytes >= max_page_bytes) {
      page.set_next_index(passed - 1);
      break;
    }
    v1::FinalTransaction& listed = *page.add_transactions();
    const bool decodes = Wire::ReadMessage(&input, listed.mutable_signed_()) &&
                         listed.mutable_body()->ParseFromString(listed.signed_().body());
    const TransactionId id = transaction_id(listed.signed_().body());
    auto final = store.receipt(id);
    if (!decodes || !final) return missing_part(store, height);
    listed.set_id(id.str());
    listed.set_height(height.value);
    listed.set_index(passed - 1);
    *listed.mutable_receipt() = std::move(final->receipt);
    page_bytes += listed.ByteSizeLong();
  }
  return page;
}

Result<v1::GetTransactionResponse> get_transaction(const Store& store, const v1::GetTransactionRequest& request) {
  const auto final = final_receipt(store, request.id());
  CROSSCHECK_TRY(final);
  const auto ids = store.transaction_ids(final->height);
  const auto index = std::ranges::find(ids, TransactionId::of(request.id())) - ids.begin();
  auto page = list_transactions(store, final->height, static_cast<uint32_t>(index), 1);
  CROSSCHECK_TRY(page);
  if (page->transactions().empty()) return missing_part(store, final->height);
  v1::GetTransactionResponse response;
  *response.mutable_transaction() = std::move(*page->mutable_transactions(0));
  return response;
}

void add_history_service(Routes& routes, Store& store) {
  routes.add<v1::GetTransactionRequest>(
      [&store](const v1::GetTransactionRequest& request) { return get_transaction(store, request); });
  routes.add<v1::ListTransactionsRequest>([&store](const v1::ListTransactionsRequest& request) {
    return list_transactions(store, {request.height()}, request.first_index(), page_length(request.limit()));
  });
  routes.add<v1::ListBlocksRequest>(
      [&store](const v1::ListBlocksRequest& request) { return list_blocks(store, request); });
  routes.add_stream<v1::StreamBlocksRequest>([&store](const v1::StreamBlocksRequest& request) -> Result<BlockSource> {
    return BlockSource{{store, request.first_height(), request.last_height()}};
  });
  routes.add_stream<v1::StreamEventsRequest>([&store, recent = std::make_shared<RecentEvents>()](
                                                 const v1::StreamEventsRequest& request) -> Result<EventSource> {
    if (!request.account().empty() && !Address::parse(request.account())) {
      return reject(Code::malformed, "an address has 32 bytes");
    }
    const v1::EventCursor& from = request.from();
    return EventSource{recent,
                       {store, from.height(), request.last_height()},
                       from.height() == 0 ? 0 : from.index(),
                       request.account()};
  });
}

}  // namespace crosscheck::node
