#include <semaphore>

#include "core/item.h"
#include "crosscheck/v1/history.pb.h"
#include "crosscheck/v1/rehearsal.pb.h"
#include "tests/api/serving.h"

namespace crosscheck::node {
namespace {

class History : public Serving {
 protected:
  /// A block that posts `count` new items, each with its event.
  void post_items(size_t count) {
    std::vector<Bytes> documents;
    while (documents.size() < count) {
      documents.push_back(std::to_string(posted_.size()));
      posted_.push_back(item_id(documents.back()).str());
    }
    chain_.commit({StoredChain::posting(documents)});
  }

  v1::DryRunResponse dry_run(const v1::Transaction& transaction) {
    v1::DryRunRequest request;
    *request.mutable_transaction() = transaction;
    return call(request).value();
  }

  std::vector<Bytes> posted_;
};

TEST_F(History, ATransactionComesDecodedAndPagesCoverItsBlock) {
  std::vector<v1::Transaction> payments;
  for (uint64_t nonce = 1; nonce <= 5; ++nonce) payments.push_back(StoredChain::payment(nonce));
  chain_.commit(payments);
  v1::GetTransactionRequest which;
  which.set_id(transaction_id(payments[3].body()).str());
  const v1::FinalTransaction found = call(which).value().transaction();
  EXPECT_EQ(found.body().messages(0).send().amount(), 1004);
  EXPECT_EQ(found.signed_().signature(), payments[3].signature());
  EXPECT_EQ(std::tuple(found.height(), found.index(), found.receipt().fee()), std::tuple(1, 3, 1'000'000));
  which.set_id(Bytes(32, 'x'));
  EXPECT_EQ(call(which).error().code, Code::not_found);

  v1::ListTransactionsRequest request;
  request.set_height(1);
  request.set_limit(2);
  std::vector<uint64_t> nonces;
  do {
    const auto page = call(request).value();
    EXPECT_LE(page.transactions_size(), 2);
    for (const auto& transaction : page.transactions()) nonces.push_back(transaction.body().nonce());
    request.set_first_index(page.next_index());
  } while (request.first_index() != 0);
  EXPECT_THAT(nonces, ::testing::ElementsAre(1, 2, 3, 4, 5));
}

TEST_F(History, BlocksComeInPagesAndPrunedOnesAreRefused) {
  for (int block = 0; block < 5; ++block) post_items(1);
  chain_.store().prune({2});
  v1::ListBlocksRequest request;
  request.set_limit(3);
  const auto first = call(request).value();
  EXPECT_EQ(std::tuple(first.blocks(0).header().height(), first.blocks(0).transactions()), std::tuple(2, 1));
  request.set_first_height(first.next_height());
  const auto last = call(request).value();
  EXPECT_EQ(std::tuple(last.blocks_size(), last.next_height()), std::tuple(1, 0));

  v1::StreamEventsRequest events;
  events.mutable_from()->set_height(1);
  EXPECT_THAT(node_->follow(events, [](const auto&) { return true; }).error().detail, HasSubstr("no block below 2"));
  EXPECT_THAT(http_exchange(http_post("History/StreamBlocks", R"({"firstHeight": 1})")),
              HasSubstr(R"({"error":{"code":"not_found")"));
}

TEST_F(History, ADryRunSaysWhatWouldHappenAndKeepsNothing) {
  v1::Transaction posting = StoredChain::posting(std::vector<Bytes>{"news"});
  const auto rehearsed = dry_run(posting);
  EXPECT_EQ(rehearsed.receipt().events(0).item_posted(), item_id("news").view());
  EXPECT_EQ(chain_.commit({posting})->receipts[0].SerializeAsString(), rehearsed.receipt().SerializeAsString());
  EXPECT_EQ(dry_run(posting).refusal().code(), v1::CODE_REPLAYED);

  v1::Transaction payment = StoredChain::payment(1);
  payment.mutable_signature()->back() ^= 1;
  EXPECT_EQ(dry_run(payment).refusal().code(), v1::CODE_BAD_SIGNATURE);
  payment.clear_signature();
  EXPECT_TRUE(dry_run(payment).has_receipt());
  v1::TransactionBody body;
  ASSERT_TRUE(body.ParseFromString(payment.body()));
  body.set_fee(dry_run(payment).minimum_fee() - 1);
  payment.set_body(body.SerializeAsString());
  EXPECT_EQ(dry_run(payment).refusal().code(), v1::CODE_FEE_TOO_LOW);
  EXPECT_EQ(dry_run(StoredChain::payment(Amount::tokens(2'000'000).units)).refusal().code(), v1::CODE_UNFUNDED);
  EXPECT_TRUE(chain_.commit_pending(0)->receipts.empty());
}

TEST_F(History, AStreamThatIsCutAfterEachMessageResumesWithNoGapOrRepeat) {
  post_items(600);
  chain_.commit();
  post_items(1);
  v1::StreamEventsRequest request;
  request.mutable_from()->set_height(1);
  request.set_last_height(5);
  std::vector<Bytes> seen;
  int streams = 0;
  for (bool was_cut = true; std::exchange(was_cut, false); ++streams) {
    if (streams == 2) restart({});
    ASSERT_TRUE(node_->follow(request, [&](const v1::StreamEventsResponse& message) {
      for (const auto& final : message.events()) seen.push_back(final.event().item_posted());
      *request.mutable_from() = message.next();
      // The last two blocks come while a stream waits for them.
      if (message.events().empty() && message.next().height() > chain_.store().height().value &&
          message.next().height() <= 5)
        post_items(2);
      was_cut = !message.events().empty();
      return !was_cut;
    }));
  }
  EXPECT_EQ(streams, 7);
  EXPECT_EQ(seen, posted_);
}

TEST_F(History, AStreamOfOneAccountPassesOverOtherEvents) {
  post_items(3);
  v1::StreamEventsRequest request;
  request.mutable_from()->set_height(1);
  request.set_last_height(1);
  request.set_account(Bytes(32, 'a'));
  EXPECT_TRUE(node_->follow(request, [](const auto& message) {
    EXPECT_TRUE(message.events().empty());
    return true;
  }));
}

TEST_F(History, HttpStreamsComeAsLinesOrAsConnectsEnvelopes) {
  const PlainConnection lines(server_->http_address().port, http_post("History/StreamBlocks", R"({"firstHeight": 1})"));
  EXPECT_THAT(lines.read_through("\r\n\r\n"), HasSubstr("application/x-ndjson"));
  chain_.commit();
  EXPECT_THAT(lines.read_through("\n"), AllOf(StartsWith(R"({"block":)"), HasSubstr(R"("height":"1")")));

  const std::string request = R"({"firstHeight": 1, "lastHeight": 1})";
  const auto post = [&](const std::string& body) {
    return http_exchange(http_post("History/StreamBlocks", body, "close", "application/connect+json"));
  };
  const std::string reply = post(std::string(4, '\0') + static_cast<char>(request.size()) + request);
  const std::string body = reply.substr(reply.find("\r\n\r\n") + 4);
  ASSERT_THAT(body.substr(5), StartsWith(R"({"block":)"));
  EXPECT_EQ(body.substr(5 + std::byteswap(load<uint32_t>(body, 1))), std::string("\2\0\0\0\2{}", 7));
  EXPECT_THAT(post(request), StartsWith("HTTP/1.1 400"));
}

/// Nothing is timed: blocks are committed, and a stream that reads gets them all, while a hundred never read again.
TEST_F(History, StalledStreamsHoldUpNothingAndMissNothing) {
  constexpr int stalled_count = 100;
  constexpr uint64_t blocks = 300;
  v1::StreamBlocksRequest request;
  request.set_first_height(1);
  request.set_last_height(blocks);
  const auto follow = [&](const std::function<void()>& at_first) {
    uint64_t next = 1;
    EXPECT_TRUE(node_->follow(request, [&](const v1::StreamBlocksResponse& message) {
      if (next == 1) at_first();
      return message.block().header().height() == next++;
    }));
    EXPECT_EQ(next, blocks + 1);
  };
  std::counting_semaphore<> stalled(0);
  std::counting_semaphore<> released(0);
  std::vector<std::jthread> clients;
  clients.reserve(stalled_count);
  while (clients.size() < stalled_count) {
    clients.emplace_back(follow, [&] {
      stalled.release();
      released.acquire();
    });
  }
  chain_.commit();
  for (int client = 0; client < stalled_count; ++client) stalled.acquire();
  while (chain_.store().height().value < blocks) chain_.commit();
  follow([] {});
  released.release(stalled_count);
}

TEST_F(History, AClientThatGoesFreesItsStreamAndStoppingEndsTheRest) {
  restart({.requests_per_second = 1'000'000, .limit_loopback = true});
  const std::string request = http_post("History/StreamEvents", "{}");
  for (int opened = 0, tries = 0; opened < 40; ++tries) {
    ASSERT_LT(tries, 100'000);
    const PlainConnection connection(server_->http_address().port, request);
    opened += connection.read_through("}").starts_with("HTTP/1.1 200") ? 1 : 0;
    opened += node_->follow(v1::StreamEventsRequest(), [](const auto&) { return false; }) ? 1 : 0;
  }
  std::jthread stopper;
  const Verdict ended = node_->follow(v1::StreamEventsRequest(), [&](const auto&) {
    stopper = std::jthread([this] { server_.reset(); });
    return true;
  });
  EXPECT_EQ(ended.error().code, Code::unavailable);
}

}  // namespace
}  // namespace crosscheck::node
