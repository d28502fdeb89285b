#include "client/grpc_node.h"

#include <arpa/inet.h>
#include <grpcpp/create_channel.h>

#include <charconv>

#include "core/text.h"
#include "crosscheck/v1/api.grpc.pb.h"

namespace crosscheck::client {
namespace {

using std::chrono::milliseconds;

/// On top of the time for which a request asks the node to hold its answer.
constexpr milliseconds call_time_limit{15'000};
constexpr milliseconds reconnect_grace{300};
constexpr int max_answer_bytes = 64 << 20;

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool is_ipv4(const std::string& host) {
  in_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1;
}

std::shared_ptr<grpc::Channel> open_channel(const std::string& host, uint16_t port) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(max_answer_bytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 200);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  // Callers know what is safe to send again, and gRPC's own retries would keep a copy of each request.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (host == "localhost" || host == "[::1]" || (is_ipv4(host) && host.starts_with("127."))) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  // Without a scheme, a host named "unix" would be read as one.
  return grpc::CreateCustomChannel(fmt::format("dns:///{}:{}", host, port), grpc::InsecureChannelCredentials(),
                                   arguments);
}

class GrpcNode final : public NodeApi {
  using Stub = v1::Node::Stub;

 public:
  GrpcNode(const std::string& host, uint16_t port)
      : address_(fmt::format("{}:{}", host, port)), channel_(open_channel(host, port)), stub_(channel_) {}

  Result<v1::GetStatusResponse> call(const v1::GetStatusRequest& request) override {
    return invoke(&Stub::GetStatus, request, milliseconds(request.wait_ms()));
  }
  Result<v1::GetBlockResponse> call(const v1::GetBlockRequest& request) override {
    return invoke(&Stub::GetBlock, request);
  }
  Result<v1::SubmitResponse> call(const v1::SubmitRequest& request) override {
    return invoke(&Stub::Submit, request, milliseconds(request.wait_ms()));
  }
  Result<v1::GetReceiptResponse> call(const v1::GetReceiptRequest& request) override {
    return invoke(&Stub::GetReceipt, request);
  }
  Result<v1::GetItemResponse> call(const v1::GetItemRequest& request) override {
    return invoke(&Stub::GetItem, request);
  }
  Result<v1::GetChainResponse> call(const v1::GetChainRequest& request) override {
    return invoke(&Stub::GetChain, request);
  }
  Result<v1::GetAccountResponse> call(const v1::GetAccountRequest& request) override {
    return invoke(&Stub::GetAccount, request);
  }
  Result<v1::GetRelationResponse> call(const v1::GetRelationRequest& request) override {
    return invoke(&Stub::GetRelation, request);
  }
  Result<v1::GetParticipantResponse> call(const v1::GetParticipantRequest& request) override {
    return invoke(&Stub::GetParticipant, request);
  }
  Result<v1::GetCycleResponse> call(const v1::GetCycleRequest& request) override {
    return invoke(&Stub::GetCycle, request);
  }
  Result<v1::GetRowsResponse> call(const v1::GetRowsRequest& request) override {
    return invoke(&Stub::GetRows, request);
  }
  Result<v1::PutFactorsResponse> call(const v1::PutFactorsRequest& request) override {
    return invoke(&Stub::PutFactors, request);
  }
  Result<v1::GetFactorsResponse> call(const v1::GetFactorsRequest& request) override {
    return invoke(&Stub::GetFactors, request);
  }

 private:
  template <class Request, class Response>
  Result<Response> invoke(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                          const Request& request, milliseconds hold = {}) {
    // A channel that has failed fails each call at once, and makes headway only while somebody waits on it.
    if (channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      channel_->WaitForConnected(std::chrono::system_clock::now() + reconnect_grace);
    }
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + hold + call_time_limit);
    Response response;
    const grpc::Status status = (stub_.*method)(&context, request, &response);
    if (!status.ok()) return explain(status, context);
    return response;
  }

  std::unexpected<Error> explain(const grpc::Status& status, const grpc::ClientContext& context) const {
    const auto& trailers = context.GetServerTrailingMetadata();
    if (const auto found = trailers.find("crosscheck-code"); found != trailers.end()) {
      if (const auto code = whole_number<int>({found->second.data(), found->second.size()})) {
        return std::unexpected(Error{static_cast<Code>(*code), status.error_message()});
      }
    }
    switch (status.error_code()) {
      case grpc::DEADLINE_EXCEEDED:
        return reject(Code::timed_out, "the node at {} did not answer in time: try again, or try another", address_);
      case grpc::RESOURCE_EXHAUSTED:
        if (status.error_message().contains("larger than max")) {
          return reject(Code::oversized, "the request is oversized for the node at {}: {}", address_,
                        status.error_message());
        }
        return reject(Code::busy, "the node at {} is busy: try again", address_);
      case grpc::UNAVAILABLE:
      case grpc::CANCELLED:
        return reject(Code::unavailable,
                      "cannot reach a node at {}: start one with `crosscheck node`, or give its gRPC address in --node",
                      address_);
      default:
        return reject(Code::unavailable, "{} did not answer as a node does (gRPC status {}, {:?}): check the address",
                      address_, static_cast<int>(status.error_code()), status.error_message());
    }
  }

  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
  Stub stub_;
};

}  // namespace

Result<std::unique_ptr<NodeApi>> connect(std::string_view address) {
  const size_t colon = std::min(address.rfind(':'), address.size());
  const std::string host = lower_case(address.substr(0, colon));
  const auto port = whole_number<uint16_t>(address.substr(std::min(colon + 1, address.size())));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  const std::string_view letters = bracketed ? "[]:.0123456789abcdef" : "-_.0123456789abcdefghijklmnopqrstuvwxyz";
  if (!port || *port == 0 || host.empty() || host.find_first_not_of(letters) != std::string::npos) {
    return reject(Code::malformed, "{:?} is not a node's address: write it as HOST:PORT", address);
  }
  return std::make_unique<GrpcNode>(host, *port);
}

}  // namespace crosscheck::client
