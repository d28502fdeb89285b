#include "tests/api/serving.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <unistd.h>

namespace crosscheck::node {

PlainConnection::PlainConnection(uint16_t port, const std::string& first_bytes)
    : descriptor_(::socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  EXPECT_EQ(::send(descriptor_, first_bytes.data(), first_bytes.size(), MSG_NOSIGNAL), first_bytes.size());
}

PlainConnection::~PlainConnection() { ::close(descriptor_); }

std::string PlainConnection::read_through(std::string_view last) const {
  std::string reply;
  for (char letter = 0; (last.empty() || !reply.ends_with(last)) && ::read(descriptor_, &letter, 1) == 1;) {
    reply += letter;
  }
  return reply;
}

Result<std::unique_ptr<ApiServer>> Serving::start(const ApiConfig& config, Routes routes) {
  return ApiServer::start(home_, config, std::move(routes), chain_.store(), chain_, exchange_,
                          [](const Error& fault) { ADD_FAILURE() << fault.detail; });
}

void Serving::restart(ApiConfig config, Routes routes) {
  config.grpc = config.http = any_port_;
  node_.reset();
  server_ = start(config, std::move(routes)).value();
  node_ = client::connect(server_->grpc_address().text()).value();
}

v1::SubmitRequest Serving::submission(const std::vector<v1::Transaction>& transactions, uint32_t wait_ms,
                                      const std::vector<Bytes>& documents) {
  v1::SubmitRequest request;
  request.mutable_transactions()->Add(transactions.begin(), transactions.end());
  request.mutable_documents()->Add(documents.begin(), documents.end());
  request.set_wait_ms(wait_ms);
  return request;
}

std::future<Result<v1::SubmitResponse>> Serving::submit_aside(const v1::SubmitRequest& request) {
  return std::async(std::launch::async, [this, request] { return call(request); });
}

std::expected<Bytes, grpc::StatusCode> Serving::raw_call(const std::string& method, const Bytes& request) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(grpc::CreateCustomChannel("ipv4:" + server_->grpc_address().text(),
                                                   grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  const grpc::Slice slice(request);
  const grpc::ByteBuffer in(&slice, 1);
  grpc::ByteBuffer out;
  std::promise<grpc::Status> status;
  stub.UnaryCall(&context, method, {}, &in, &out, [&](const grpc::Status& result) { status.set_value(result); });
  grpc::Slice whole;
  if (const auto code = status.get_future().get().error_code(); code != grpc::OK) return std::unexpected(code);
  return out.DumpToSingleSlice(&whole).ok() ? Bytes(whole.begin(), whole.end()) : Bytes();
}

std::string Serving::http_exchange(const std::string& bytes) {
  return PlainConnection(server_->http_address().port, bytes).read_through();
}

std::string Serving::http_post(std::string_view method, std::string_view body, std::string_view connection,
                               std::string_view type) {
  return fmt::format(
      "POST /crosscheck.v1.{} HTTP/1.1\r\nConnection: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}", method,
      connection, type, body.size(), body);
}

}  // namespace crosscheck::node
