#include "node/api/node_service.h"

#include <semaphore>

#include "core/item.h"
#include "node/api/api.h"
#include "tests/api/serving.h"

namespace crosscheck::node {
namespace {

TEST_F(Serving, SubmitWaitsForFinalityAndAnswersForEachTransactionInOrder) {
  v1::Transaction forged = StoredChain::payment(1);
  forged.mutable_signature()->back() ^= 1;
  const auto first = StoredChain::payment(1);
  const auto second = StoredChain::payment(2);
  auto answer = submit_aside(submission({second, forged, first, {}, first}, long_wait_ms));
  chain_.await_pending(2);
  chain_.commit({first});
  chain_.commit({second});

  const auto submissions = answer.get().value().submissions();
  ASSERT_EQ(submissions.size(), 5);
  EXPECT_EQ(submissions[0].id(), transaction_id(second.body()).view());
  EXPECT_EQ(submissions[0].height(), 2);
  EXPECT_EQ(submissions[0].receipt().fee(), Amount::tokens(1).units);
  EXPECT_EQ(submissions[1].refusal().code(), v1::CODE_BAD_SIGNATURE);
  EXPECT_FALSE(submissions[1].has_receipt());
  EXPECT_EQ(submissions[2].height(), 1);
  EXPECT_EQ(submissions[3].refusal().code(), v1::CODE_MALFORMED);
  EXPECT_EQ(submissions[4].height(), 1);
}

TEST_F(Serving, ADroppedTransactionEndsItsWait) {
  const auto kept = StoredChain::payment(1);
  const auto dropped = StoredChain::payment(2);
  auto answer = submit_aside(submission({kept, dropped}, long_wait_ms));
  chain_.await_pending(2);
  chain_.drop(transaction_id(dropped.body()));
  chain_.commit({kept});

  const auto submissions = answer.get().value().submissions();
  EXPECT_EQ(submissions[0].height(), 1);
  EXPECT_EQ(submissions[1].refusal().code(), v1::CODE_BUSY);
  EXPECT_THAT(submissions[1].refusal().detail(), HasSubstr("dropped"));
}

TEST_F(Serving, ARequestOfManyEmptyPartsIsRefusedUnparsed) {
  EXPECT_THAT(call(submission(std::vector<v1::Transaction>(40'000))).error().detail, HasSubstr("at most 32768 parts"));
}

TEST_F(Serving, AWaitThatRunsOutLeavesTheTransactionPending) {
  const auto request = submission({StoredChain::payment(1)}, 1);
  const v1::Submission early = call(request).value().submissions(0);
  EXPECT_FALSE(early.has_refusal() || early.has_receipt());
  v1::GetReceiptRequest question;
  question.set_id(early.id());
  EXPECT_EQ(call(question).error().code, Code::not_found);
  chain_.commit_pending(1);
  EXPECT_EQ(call(question).value().height(), 1);
}

TEST_F(Serving, AResentTransactionGetsItsFirstReceiptEvenAfterItHasExpired) {
  const auto transaction = StoredChain::payment(1, 2);
  chain_.commit({transaction});
  for (int block = 0; block < 3; ++block, chain_.commit()) {
    const auto again = call(submission({transaction}, long_wait_ms)).value().submissions(0);
    EXPECT_EQ(again.refusal().code(), v1::CODE_REPLAYED);
    EXPECT_EQ(again.height(), 1);
    EXPECT_TRUE(again.has_receipt());
  }
}

TEST_F(Serving, StatusWaitsForAHeight) {
  v1::GetStatusRequest request;
  request.set_min_height(2);
  request.set_wait_ms(1);
  EXPECT_EQ(call(request).value().height(), 0);

  request.set_wait_ms(long_wait_ms);
  auto answer = std::async(std::launch::async, [&] { return call(request); });
  chain_.commit();
  chain_.commit();
  const v1::GetStatusResponse status = answer.get().value();
  EXPECT_EQ(status.height(), 2);
  EXPECT_EQ(status.state_root(), chain_.store().state_root().view());
  EXPECT_EQ(status.chain_id(), StoredChain::genesis().chain_id());
  EXPECT_EQ(status.peers(), 3);
}

TEST_F(Serving, WaitingCallsHoldNoThreadAndCrowdOutNothing) {
  v1::GetStatusRequest request;
  request.set_min_height(1);
  request.set_wait_ms(long_wait_ms);
  const size_t most = Gate::limits[std::to_underlying(Gate::Holding::waiting_call)].in_all;
  std::counting_semaphore<> answered(0);
  std::atomic<size_t> busy = 0;
  const auto fail = [](const std::exception& fault) { ADD_FAILURE() << fault.what(); };
  Routes routes;
  Gate gate({}, "token");
  const NodeService service(routes, chain_.store(), chain_, exchange_, fail);
  Api api(routes, gate, fail);
  const auto serve = [&](const char* path, Bytes body) {
    api.serve({&routes.methods().at(path), caller_at("127.0.0.1"), Encoding::binary, std::move(body)},
              Reply<Bytes>([&](const Result<Bytes>& answer) {
                busy += answer ? 0 : 1;
                answered.release();
              }));
  };
  for (size_t call = 0; call <= most; ++call) serve("/crosscheck.v1.Node/GetStatus", request.SerializeAsString());
  answered.acquire();
  EXPECT_EQ(busy, 1);

  serve("/crosscheck.v1.Node/GetChain", "");
  answered.acquire();
  chain_.commit();
  for (size_t call = 0; call < most; ++call) answered.acquire();
  EXPECT_EQ(busy, 1);
}

TEST_F(Serving, StoppingAnswersTheCallsThatWait) {
  auto answer = submit_aside(submission({StoredChain::payment(1)}, long_wait_ms));
  chain_.await_pending(1);
  server_.reset();
  EXPECT_EQ(answer.get().error().code, Code::unavailable);
  EXPECT_EQ(chain_.commit_pending(1)->receipts.size(), 1);
}

TEST_F(Serving, ReadsBlocksAndState) {
  const auto block = chain_.commit({StoredChain::payment(7)});
  v1::GetBlockRequest which;
  which.set_height(1);
  const v1::GetBlockResponse read = call(which).value();
  EXPECT_EQ(read.hash(), block->hash.view());
  EXPECT_EQ(read.state_root(), chain_.store().state_root().view());
  EXPECT_EQ(read.transaction_ids(0), block->block.transactions[0]->id().view());
  which.set_height(2);
  EXPECT_THAT(call(which).error().detail, HasSubstr("the latest is 1"));

  v1::GetAccountRequest whose;
  EXPECT_EQ(call(whose).error().code, Code::malformed);
  whose.set_address(SecretKey::from_public_seed("7").address().str());
  EXPECT_EQ(call(whose).value().account().balance(), 1007);
}

TEST_F(Serving, ADocumentIsServedOnceItsItemIsOnChain) {
  const std::vector<Bytes> documents{Bytes(max_document_bytes, 'x'), "supplied later"};
  ASSERT_TRUE(call(submission({StoredChain::posting(documents)}, 0, {documents[0]})));
  v1::GetItemRequest request;
  request.set_id(item_id(documents[0]).str());
  EXPECT_EQ(call(request).error().code, Code::not_found);
  chain_.commit_pending(1);
  EXPECT_EQ(call(request).value().document(), documents[0]);

  request.set_id(item_id(documents[1]).str());
  EXPECT_EQ(call(request).value().document(), "");
  ASSERT_TRUE(call(submission({}, 0, {documents[1]})));
  EXPECT_EQ(call(request).value().document(), documents[1]);
}

TEST_F(Serving, RefusesWhatIsPastItsLimitsAndKeepsNothingOfIt) {
  const std::vector<Bytes> large{Bytes(max_document_bytes + 1, 'x')};
  const auto refusal = [&](const v1::SubmitRequest& request) { return call(request).error(); };
  EXPECT_EQ(refusal(submission({StoredChain::posting(large)}, 0, large)).code, Code::oversized);
  EXPECT_EQ(refusal(submission({StoredChain::payment(1)}, 0, {"stray"})).code, Code::malformed);
  EXPECT_EQ(refusal(submission(std::vector<v1::Transaction>(NodeService::max_submitted + 1))).code, Code::oversized);
  EXPECT_EQ(refusal(submission({}, 0, {Bytes(max_request_bytes, 'x')})).code, Code::oversized);

  const std::vector<Bytes> late{"too late"};
  const auto expired = call(submission({StoredChain::posting(late, 0)}, 0, late)).value();
  EXPECT_EQ(expired.submissions(0).refusal().code(), v1::CODE_EXPIRED);
  EXPECT_TRUE(chain_.store().blobs().pending_documents().empty());
  EXPECT_TRUE(chain_.commit_pending(0)->receipts.empty());
}

TEST_F(Serving, TakesAndServesTheChunksOfListedMatrices) {
  const auto matrix = ChunkedMatrix::make(1500, 1);
  v1::PutFactorsRequest put;
  *put.mutable_chunk() = matrix.chunks[1];
  EXPECT_EQ(call(put).error().code, Code::not_found);
  chain_.list_matrices(&matrix, &matrix);
  ASSERT_TRUE(call(put));

  v1::GetFactorsRequest get;
  get.set_root(put.chunk().root());
  EXPECT_EQ(call(get).error().code, Code::not_found);
  get.set_index(1);
  EXPECT_TRUE(scoring::check_chunk(matrix.root, call(get).value().chunk()));
}

TEST_F(Serving, OffersHealthAndReflection) {
  EXPECT_EQ(raw_call("/grpc.health.v1.Health/Check",
                     "\n\x12"
                     "crosscheck.v1.Node")
                .value(),
            "\x08\x01");
  const Bytes list_services = "\x3a\x01*";
  EXPECT_THAT(raw_call("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services).value(),
              HasSubstr("crosscheck.v1.Node"));
}

TEST_F(Serving, APortInUseIsNamedWithItsSetting) {
  EXPECT_THAT(start({server_->grpc_address(), any_port_}).error().detail, HasSubstr("api.grpc"));
  EXPECT_THAT(start({any_port_, server_->http_address()}).error().detail, HasSubstr("api.http"));
}

TEST_F(Serving, EveryMethodAnswersOnBothPorts) {
  const auto& service = *v1::SubmitRequest::descriptor()->file()->service(0);
  for (int index = 0; index < service.method_count(); ++index) {
    const std::string& name = service.method(index)->name();
    const std::string reply = http_exchange(http_post("Node/" + name, "{}"));
    EXPECT_THAT(reply, AllOf(HasSubstr("application/json"), ::testing::Not(HasSubstr("no such method")))) << name;

    const auto answer = raw_call("/crosscheck.v1.Node/" + name, "");
    EXPECT_EQ(answer.has_value(), reply.starts_with("HTTP/1.1 200")) << name;
    EXPECT_TRUE(answer || answer.error() != grpc::UNIMPLEMENTED) << name;
  }
}

TEST_F(Serving, JsonCallsShareAConnectionAndCanWait) {
  auto reply = std::async(std::launch::async, [&] {
    return http_exchange(http_post("Node/GetStatus", R"({"minHeight": 1, "wait_ms": 60000})", "keep-alive") +
                         http_post("Node/GetBlock", R"({"height": "2"})"));
  });
  chain_.commit();
  EXPECT_THAT(reply.get(), AllOf(StartsWith("HTTP/1.1 200"), HasSubstr(R"("height":"1")"), HasSubstr("HTTP/1.1 404"),
                                 HasSubstr("crosscheck-code: 11"), HasSubstr(R"({"code":"not_found","message":)")));
}

TEST_F(Serving, ABadJsonCallIsToldWhatIsWrong) {
  EXPECT_THAT(http_exchange(http_post("Node/Sign", "{}")), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(http_exchange(http_post("Node/GetBlock", R"({"hight": 1})")),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("hight")));
  EXPECT_THAT(http_exchange(http_post("Node/GetBlock", "{\xff")), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(http_exchange(http_post("Node/GetChain", "{}", "close", "text/plain")), StartsWith("HTTP/1.1 415"));
  EXPECT_THAT(http_exchange("GET /crosscheck.v1.Node/GetChain HTTP/1.0\r\n\r\n"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(http_exchange("POST /crosscheck.v1.Node/Submit HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
}

}  // namespace
}  // namespace crosscheck::node
