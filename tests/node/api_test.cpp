#include "node/api/api.h"

#include <gtest/gtest.h>

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <unistd.h>

#include <future>
#include <semaphore>

#include "core/item.h"
#include "crosscheck/v1/api.grpc.pb.h"
#include "node/api/api_server.h"
#include "tests/node/stored_chain.h"

namespace crosscheck::node {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using NodeStub = v1::Node::Stub;

class Serving : public ::testing::Test {
 protected:
  static constexpr uint32_t long_wait_ms = 60'000;

  struct NoPeers final : p2p::Network {
    void send(p2p::PeerId /*peer*/, p2p::Channel /*channel*/, p2p::SharedBytes /*message*/) override {}
    void disconnect(p2p::PeerId /*peer*/, std::string /*reason*/) override {}
  };

  Result<std::unique_ptr<ApiServer>> start(const ApiConfig& config) {
    return ApiServer::start(config, chain_.store(), chain_, exchange_,
                            [](const Error& fault) { ADD_FAILURE() << fault.detail; });
  }

  static std::shared_ptr<grpc::Channel> channel_to(const Endpoint& address) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    return grpc::CreateCustomChannel("ipv4:" + address.text(), grpc::InsecureChannelCredentials(), arguments);
  }

  template <class Request, class Response>
  Result<Response> call(grpc::Status (NodeStub::*method)(grpc::ClientContext*, const Request&, Response*),
                        const std::type_identity_t<Request>& request) {
    grpc::ClientContext context;
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (status.ok()) return response;
    const auto& trailers = context.GetServerTrailingMetadata();
    const auto code = trailers.find("crosscheck-code");
    const int number = code == trailers.end() ? 0 : std::stoi(std::string(code->second.begin(), code->second.end()));
    return std::unexpected(Error{static_cast<Code>(number), status.error_message()});
  }

  static v1::SubmitRequest submission(const std::vector<v1::Transaction>& transactions, uint32_t wait_ms = 0,
                                      const std::vector<Bytes>& documents = {}) {
    v1::SubmitRequest request;
    request.mutable_transactions()->Add(transactions.begin(), transactions.end());
    request.mutable_documents()->Add(documents.begin(), documents.end());
    request.set_wait_ms(wait_ms);
    return request;
  }

  std::future<Result<v1::SubmitResponse>> submit_aside(const v1::SubmitRequest& request) {
    return std::async(std::launch::async, [this, request] { return call(&NodeStub::Submit, request); });
  }

  /// One message each way, as bytes.
  std::expected<Bytes, grpc::StatusCode> raw_call(const std::string& method, const Bytes& request) {
    grpc::ClientContext context;
    const grpc::Slice slice(request);
    const grpc::ByteBuffer in(&slice, 1);
    grpc::ByteBuffer out;
    std::promise<grpc::Status> status;
    grpc::GenericStub(channel_).UnaryCall(&context, method, {}, &in, &out,
                                          [&](const grpc::Status& result) { status.set_value(result); });
    grpc::Slice whole;
    if (const auto code = status.get_future().get().error_code(); code != grpc::OK) return std::unexpected(code);
    return out.DumpToSingleSlice(&whole).ok() ? Bytes(whole.begin(), whole.end()) : Bytes();
  }

  /// Sends the bytes to the HTTP port, and reads until it hangs up.
  std::string http_exchange(const std::string& bytes) {
    const int connection = ::socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address{AF_INET, htons(server_->http_address().port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(::send(connection, bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
    std::string reply;
    for (char letter = 0; ::read(connection, &letter, 1) == 1;) reply += letter;
    ::close(connection);
    return reply;
  }

  static std::string http_post(std::string_view method, std::string_view body, std::string_view connection = "close",
                               std::string_view type = "application/json; charset=utf-8") {
    return fmt::format(
        "POST /crosscheck.v1.Node/{} HTTP/1.1\r\nConnection: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}",
        method, connection, type, body.size(), body);
  }

  const Endpoint any_port_{"127.0.0.1", 0};
  StoredChain chain_;
  NoPeers network_;
  Exchange exchange_{chain_.store(), network_, chain_};
  std::unique_ptr<ApiServer> server_ = start({any_port_, any_port_}).value();
  std::shared_ptr<grpc::Channel> channel_ = channel_to(server_->grpc_address());
  NodeStub stub_{channel_};
};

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

TEST_F(Serving, ARequestCountsForTheMemoryThatItTakes) {
  const Bytes empty_transaction = submission({{}}).SerializeAsString();
  Bytes request;
  while (request.size() < max_request_bytes / 4 * 3) request += empty_transaction;
  EXPECT_EQ(raw_call("/crosscheck.v1.Node/Submit", request).error(), grpc::RESOURCE_EXHAUSTED);
}

TEST_F(Serving, AWaitThatRunsOutLeavesTheTransactionPending) {
  const auto request = submission({StoredChain::payment(1)}, 1);
  const v1::Submission early = call(&NodeStub::Submit, request).value().submissions(0);
  EXPECT_FALSE(early.has_refusal() || early.has_receipt());
  v1::GetReceiptRequest question;
  question.set_id(early.id());
  EXPECT_EQ(call(&NodeStub::GetReceipt, question).error().code, Code::not_found);
  chain_.commit_pending(1);
  EXPECT_EQ(call(&NodeStub::GetReceipt, question).value().height(), 1);
}

TEST_F(Serving, AResentTransactionGetsItsFirstReceiptEvenAfterItHasExpired) {
  const auto transaction = StoredChain::payment(1, 2);
  chain_.commit({transaction});
  for (int block = 0; block < 3; ++block, chain_.commit()) {
    const auto again = call(&NodeStub::Submit, submission({transaction}, long_wait_ms)).value().submissions(0);
    EXPECT_EQ(again.refusal().code(), v1::CODE_REPLAYED);
    EXPECT_EQ(again.height(), 1);
    EXPECT_TRUE(again.has_receipt());
  }
}

TEST_F(Serving, StatusWaitsForAHeight) {
  v1::GetStatusRequest request;
  request.set_min_height(2);
  request.set_wait_ms(1);
  EXPECT_EQ(call(&NodeStub::GetStatus, request).value().height(), 0);

  request.set_wait_ms(long_wait_ms);
  auto answer = std::async(std::launch::async, [&] { return call(&NodeStub::GetStatus, request); });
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
  std::deque<v1::GetStatusResponse> responses(Api::max_open_calls + 1);
  std::counting_semaphore<> answered(0);
  std::atomic<int> busy = 0;
  Api api(chain_.store(), chain_, exchange_, [](const std::exception& fault) { ADD_FAILURE() << fault.what(); });
  for (auto& response : responses) {
    api.serve(request, response, [&](const Verdict& verdict) {
      busy += !verdict && verdict.error().code == Code::busy ? 1 : 0;
      answered.release();
    });
  }
  answered.acquire();
  EXPECT_EQ(busy, 1);

  v1::GetChainResponse chain;
  api.serve(v1::GetChainRequest::default_instance(), chain, [&](const Verdict&) { answered.release(); });
  answered.acquire();
  EXPECT_EQ(chain.voting_cycle(), 1);

  chain_.commit();
  for (size_t call = 0; call < Api::max_open_calls; ++call) answered.acquire();
  EXPECT_EQ(std::ranges::count(responses, 1, &v1::GetStatusResponse::height), Api::max_open_calls);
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
  const v1::GetBlockResponse read = call(&NodeStub::GetBlock, which).value();
  EXPECT_EQ(read.hash(), block->hash.view());
  EXPECT_EQ(read.state_root(), chain_.store().state_root().view());
  EXPECT_EQ(read.transaction_ids(0), block->block.transactions[0]->id().view());
  which.set_height(2);
  EXPECT_THAT(call(&NodeStub::GetBlock, which).error().detail, HasSubstr("the latest is 1"));

  v1::GetAccountRequest whose;
  EXPECT_EQ(call(&NodeStub::GetAccount, whose).error().code, Code::malformed);
  whose.set_address(SecretKey::from_public_seed("7").address().str());
  EXPECT_EQ(call(&NodeStub::GetAccount, whose).value().account().balance(), 1007);
}

TEST_F(Serving, ADocumentIsServedOnceItsItemIsOnChain) {
  const std::vector<Bytes> documents{Bytes(max_document_bytes, 'x'), "supplied later"};
  ASSERT_TRUE(call(&NodeStub::Submit, submission({StoredChain::posting(documents)}, 0, {documents[0]})));
  v1::GetItemRequest request;
  request.set_id(item_id(documents[0]).str());
  EXPECT_EQ(call(&NodeStub::GetItem, request).error().code, Code::not_found);
  chain_.commit_pending(1);
  EXPECT_EQ(call(&NodeStub::GetItem, request).value().document(), documents[0]);

  request.set_id(item_id(documents[1]).str());
  EXPECT_EQ(call(&NodeStub::GetItem, request).value().document(), "");
  ASSERT_TRUE(call(&NodeStub::Submit, submission({}, 0, {documents[1]})));
  EXPECT_EQ(call(&NodeStub::GetItem, request).value().document(), documents[1]);
}

TEST_F(Serving, RefusesWhatIsPastItsLimitsAndKeepsNothingOfIt) {
  const std::vector<Bytes> large{Bytes(max_document_bytes + 1, 'x')};
  const auto refusal = [&](const v1::SubmitRequest& request) { return call(&NodeStub::Submit, request).error(); };
  EXPECT_EQ(refusal(submission({StoredChain::posting(large)}, 0, large)).code, Code::oversized);
  EXPECT_EQ(refusal(submission({StoredChain::payment(1)}, 0, {"stray"})).code, Code::malformed);
  EXPECT_EQ(refusal(submission(std::vector<v1::Transaction>(Api::max_submitted + 1))).code, Code::oversized);
  EXPECT_THAT(refusal(submission({}, 0, {Bytes(max_request_bytes, 'x')})).detail, HasSubstr("larger than max"));

  const std::vector<Bytes> late{"too late"};
  const auto expired = call(&NodeStub::Submit, submission({StoredChain::posting(late, 0)}, 0, late)).value();
  EXPECT_EQ(expired.submissions(0).refusal().code(), v1::CODE_EXPIRED);
  EXPECT_TRUE(chain_.store().blobs().pending_documents().empty());
  EXPECT_TRUE(chain_.commit_pending(0)->receipts.empty());
}

TEST_F(Serving, TakesAndServesTheChunksOfListedMatrices) {
  const auto matrix = ChunkedMatrix::make(1500, 1);
  v1::PutFactorsRequest put;
  *put.mutable_chunk() = matrix.chunks[1];
  EXPECT_EQ(call(&NodeStub::PutFactors, put).error().code, Code::not_found);
  chain_.list_matrices(&matrix, &matrix);
  ASSERT_TRUE(call(&NodeStub::PutFactors, put));

  v1::GetFactorsRequest get;
  get.set_root(put.chunk().root());
  EXPECT_EQ(call(&NodeStub::GetFactors, get).error().code, Code::not_found);
  get.set_index(1);
  EXPECT_TRUE(scoring::check_chunk(matrix.root, call(&NodeStub::GetFactors, get).value().chunk()));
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
    const std::string reply = http_exchange(http_post(name, "{}"));
    EXPECT_THAT(reply, AllOf(HasSubstr("application/json"), ::testing::Not(HasSubstr("no such method")))) << name;

    const auto answer = raw_call("/crosscheck.v1.Node/" + name, "");
    EXPECT_EQ(answer.has_value(), reply.starts_with("HTTP/1.1 200")) << name;
    EXPECT_TRUE(answer || answer.error() != grpc::UNIMPLEMENTED) << name;
  }
}

TEST_F(Serving, JsonCallsShareAConnectionAndCanWait) {
  auto reply = std::async(std::launch::async, [&] {
    return http_exchange(http_post("GetStatus", R"({"minHeight": 1, "wait_ms": 60000})", "keep-alive") +
                         http_post("GetBlock", R"({"height": "2"})"));
  });
  chain_.commit();
  EXPECT_THAT(reply.get(), AllOf(StartsWith("HTTP/1.1 200"), HasSubstr(R"("height":"1")"), HasSubstr("HTTP/1.1 404"),
                                 HasSubstr("crosscheck-code: 11"), HasSubstr(R"({"code":"not_found","message":)")));
}

TEST_F(Serving, ABadJsonCallIsToldWhatIsWrong) {
  EXPECT_THAT(http_exchange(http_post("Sign", "{}")), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(http_exchange(http_post("GetBlock", R"({"hight": 1})")),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("hight")));
  EXPECT_THAT(http_exchange(http_post("GetBlock", "{\xff")), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(http_exchange(http_post("GetChain", "{}", "close", "text/plain")), StartsWith("HTTP/1.1 415"));
  EXPECT_THAT(http_exchange("GET /crosscheck.v1.Node/GetChain HTTP/1.0\r\n\r\n"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(http_exchange("POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n"), StartsWith("HTTP/1.1 413"));
}

}  // namespace
}  // namespace crosscheck::node
