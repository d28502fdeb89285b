#include "crosscheck/v1/history.pb.h"
#include "crosscheck/v1/moderation.pb.h"
#include "node/api/ports.h"
#include "tests/api/serving.h"
#include "tests/cli/program.h"

namespace crosscheck::node {
namespace {

using Guards = Serving;

std::string http_get(std::string_view target, std::string_view host, std::string_view verb = "GET") {
  return fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nX-Wish: a b\r\nConnection: close\r\n\r\n", verb, target, host);
}

TEST(Gate, ACallerIsAnAddressOrAnIpv6Network) {
  EXPECT_TRUE(caller_at("127.0.0.1").is_loopback && caller_at("::1").is_loopback);
  EXPECT_TRUE(caller_at("::ffff:127.0.0.1").is_loopback);
  EXPECT_FALSE(caller_at("192.0.2.127").is_loopback || caller_at("::2").is_loopback || caller_at("").is_loopback);
  EXPECT_EQ(caller_at("::ffff:192.0.2.1").address, "192.0.2.1");
  EXPECT_EQ(caller_at("2001:db8::1").address, caller_at("2001:db8::ffff:2").address);
  EXPECT_NE(caller_at("2001:db8::1").address, caller_at("2001:db8:0:1::1").address);
}

TEST(Gate, EachAddressHasItsOwnRateAndLoopbackHasNone) {
  Gate gate({}, "token");
  const auto start = Gate::Clock::now();
  const auto admitted = [&](const std::string& ip, size_t size_bytes, int second) {
    int count = 0;
    while (count < 10'000 && gate.count_request(caller_at(ip), size_bytes, start + std::chrono::seconds(second)))
      ++count;
    return count;
  };
  EXPECT_EQ(admitted("192.0.2.1", 0, 0), 400);
  EXPECT_EQ(admitted("192.0.2.1", 0, 1), 200);
  EXPECT_EQ(admitted("192.0.2.2", 99 * Gate::bytes_per_request, 1), 4);
  EXPECT_EQ(admitted("127.0.0.1", max_request_bytes, 1), 10'000);
  EXPECT_EQ(admitted("192.0.2.1", 0, 100), 400);
}

TEST(Gate, StrangersCannotTakeEveryStream) {
  Gate gate({}, "token");
  std::vector<Gate::Lease> leases;
  const auto take_all = [&](const std::string& ip) {
    const size_t before = leases.size();
    while (auto lease = gate.hold(Gate::Holding::stream, caller_at(ip))) leases.push_back(*lease);
    return leases.size() - before;
  };
  EXPECT_EQ(take_all("192.0.2.0"), 16);
  for (int host = 1; host < 100; ++host) take_all(fmt::format("192.0.2.{}", host));
  EXPECT_EQ(take_all("127.0.0.1"), 128);
  leases.clear();
  EXPECT_EQ(take_all("192.0.2.0"), 16);
}

/// The source is endless, so only the clients' sockets can stop it.
TEST_F(Guards, AStreamIsReadNoFurtherThanItsClientsBuffers) {
  constexpr size_t message_bytes = size_t{64} << 10U;
  constexpr uint64_t messages = 1024;
  std::array<std::atomic<uint64_t>, 3> made{};
  Routes routes;
  routes.add_stream<v1::StreamBlocksRequest>([&](const v1::StreamBlocksRequest& request) {
    const auto source = [&count = made.at(request.first_height())](v1::StreamBlocksResponse& message) {
      message.mutable_block()->set_hash(Bytes(message_bytes, 'x'));
      ++count;
      return StreamStep::send;
    };
    return Result<std::decay_t<decltype(source)>>(source);
  });
  const ApiConfig config{any_port_, any_port_};
  Gate gate(config, "token");
  Api api(routes, gate, [](const std::exception& fault) { ADD_FAILURE() << fault.what(); });
  const auto grpc = open_grpc_port(config, {}, api).value();
  const auto http = open_http_port(config, {}, api).value();
  const auto node = client::connect(grpc->address().text()).value();

  const PlainConnection stalled(http->address().port, http_post("History/StreamBlocks", R"({"firstHeight": 1})"));
  stalled.read_through("block");
  v1::StreamBlocksRequest lively;
  lively.set_first_height(2);
  uint64_t taken = 0;
  EXPECT_TRUE(node->follow(v1::StreamBlocksRequest(), [&](const auto&) {
    EXPECT_TRUE(node->follow(lively, [&](const auto&) { return ++taken < messages; }));
    return false;
  }));
  api.stop();
  EXPECT_EQ(taken, messages);
  EXPECT_LT(made[0], messages / 2);
  EXPECT_LT(made[1], messages / 2);
}

TEST_F(Guards, TheDefaultPortsAreOnLoopback) {
  EXPECT_TRUE(caller_at(ApiConfig().grpc.host).is_loopback && caller_at(ApiConfig().http.host).is_loopback);
}

TEST_F(Guards, BothPortsCountAgainstOneRateBeforeTheyParse) {
  restart({.requests_per_second = 1, .limit_loopback = true});
  // An oversized request is paid for too, here with a thousand seconds.
  v1::GetItemRequest large;
  large.set_id(Bytes(max_request_bytes - 100, 'x'));
  EXPECT_EQ(call(large).error().code, Code::oversized);
  EXPECT_EQ(raw_call("/crosscheck.v1.Node/GetChain", "\xff no message").error(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(http_exchange(http_post("Node/GetChain", "no JSON")),
              AllOf(StartsWith("HTTP/1.1 429"), HasSubstr("1 requests a second")));
}

TEST_F(Guards, AnAddressHasSoManyConnectionsAndGetsThemBack) {
  restart({.limit_loopback = true});
  std::deque<PlainConnection> open;
  for (int count = 0; count < 32; ++count) {
    open.emplace_back(server_->grpc_address().port, "");
    open.emplace_back(server_->http_address().port, "");
  }
  EXPECT_EQ(PlainConnection(server_->grpc_address().port, "").read_through(), "");
  EXPECT_EQ(call(v1::GetChainRequest()).error().code, Code::unavailable);
  EXPECT_THAT(http_exchange(""), HasSubstr("too many HTTP connections"));
  open.clear();
  EXPECT_TRUE(cli::eventually([&] { return call(v1::GetChainRequest()).has_value(); }));
  EXPECT_TRUE(
      cli::eventually([&] { return http_exchange(http_post("Node/GetChain", "")).starts_with("HTTP/1.1 200"); }));
}

TEST_F(Guards, AnOversizedBodyIsRefusedBeforeItArrives) {
  const std::string head = "POST /crosscheck.v1.Node/GetBlock HTTP/1.1\r\nContent-Type: application/json\r\n";
  EXPECT_THAT(http_exchange(head + "Content-Length: 65537\r\n\r\n"), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(http_exchange(head + "Transfer-Encoding: chunked\r\n\r\n10001\r\n"), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(http_exchange(head + "X: " + std::string(20'000, 'x')), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(http_exchange(head + "Connection: close\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n" +
                            "1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"),
              StartsWith("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200"));
  EXPECT_THAT(http_exchange(http_post("Node/GetBlock", std::string(60'000, '['))), StartsWith("HTTP/1.1 400"));
}

TEST_F(Guards, OperatorMethodsNeedTheHomesToken) {
  Routes routes;
  std::atomic<int> served = 0;
  routes.add<v1::ListDeniedItemsRequest>([&](const v1::ListDeniedItemsRequest&, const Caller& caller) {
    served += caller.address == "127.0.0.1" && caller.is_loopback ? 1 : 100;
    return v1::ListDeniedItemsResponse();
  });
  restart({}, routes);
  const auto call_with = [&](const std::string& token) {
    return client::connect(server_->grpc_address().text(), {.operator_token = token})
        .value()
        ->call(v1::ListDeniedItemsRequest());
  };
  const auto post_with = [&](const std::string& token) {
    return http_exchange(
        http_post("ModerationOperator/ListDeniedItems", "{}", "close\r\nAuthorization: Bearer " + token));
  };
  // Reading refuses a file that others could read.
  const std::string token = to_hex(read_secret_file(home_.operator_token_file()).value());
  for (const std::string& wrong : {std::string(), token.substr(1), token + "0", std::string(token.size(), '0')}) {
    EXPECT_EQ(call_with(wrong).error().code, Code::not_allowed);
    EXPECT_THAT(post_with(wrong), StartsWith("HTTP/1.1 403"));
  }
  EXPECT_EQ(served, 0);
  EXPECT_TRUE(call_with(token));
  EXPECT_THAT(post_with(token), StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(served, 2);
  // Connecting sends nothing.
  EXPECT_THAT(client::connect("node.invalid:1", {.operator_token = token}).error().detail, HasSubstr("unencrypted"));
}

TEST_F(Guards, ThePortAnswersOnlyToItsOwnNames) {
  Routes routes;
  routes.add_pages("/", [](const PageRequest&) { return Page(); });
  restart({.hosts = {"News.example"}}, routes);
  for (const char* host : {"localhost:7602", "127.0.0.1", "[::1]:80", "192.0.2.1:7602", "news.EXAMPLE:443"}) {
    EXPECT_THAT(http_exchange(http_get("/", host)), StartsWith("HTTP/1.1 200")) << host;
  }
  for (const char* host : {"rebound.example", "localhost.example", "127.0.0.1.example:7602", "[::1].example"}) {
    EXPECT_THAT(http_exchange(http_get("/", host)), AllOf(StartsWith("HTTP/1.1 403"), HasSubstr("api.hosts"))) << host;
  }
  EXPECT_THAT(http_exchange(http_post("Node/GetChain", "{}", "close\r\nHost: rebound.example")),
              StartsWith("HTTP/1.1 403"));
}

TEST_F(Guards, TheLongestPrefixGivesAPageWhoseHeadersStayHeaders) {
  Routes routes;
  routes.add_pages("/", [](const PageRequest&) { return Page{.body = "root"}; });
  routes.add_pages("/feed", [](const PageRequest& request) {
    return Page{
        .headers = {{"X-Text", "one\r\nSet-Cookie: two"}},
        .body = fmt::format("{}|{}|{}|{}", request.origin, request.path, request.query, request.header("x-wish"))};
  });
  restart({}, routes);
  EXPECT_THAT(http_exchange(http_get("/fee", "localhost")), ::testing::EndsWith("\r\n\r\nroot"));
  EXPECT_THAT(http_exchange(http_get("/", "localhost", "HEAD")),
              AllOf(HasSubstr("Content-Length: 4"), ::testing::EndsWith("\r\n\r\n")));
  EXPECT_THAT(http_exchange(http_get("/feed.atom?q=1", "localhost:9")),
              AllOf(::testing::EndsWith("http://localhost:9|/feed.atom|q=1|a b"), Not(HasSubstr("\nSet-Cookie"))));
}

}  // namespace
}  // namespace crosscheck::node
