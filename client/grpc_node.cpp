#include "client/grpc_node.h"

#include <arpa/inet.h>
#include <grpcpp/support/sync_stream.h>
#include <openssl/x509.h>

#include <charconv>

#include "client/grpc_call.h"
#include "core/files.h"
#include "core/text.h"

namespace crosscheck::client {
namespace {

using std::chrono::milliseconds;

/// On top of the time for which a request asks the node to hold its answer.
constexpr milliseconds call_time_limit{15'000};
constexpr milliseconds reconnect_grace{300};
constexpr int max_answer_bytes = 64 << 20;
constexpr size_t max_authorities_bytes = size_t{8} << 20U;
constexpr std::string_view tls_scheme = "https://";

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool is_loopback(const std::string& host) {
  in_addr parsed{};
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &parsed) == 1);
}

std::shared_ptr<grpc::ChannelCredentials> tls_trusting(const std::string& authorities) {
  // gRPC's own list is as old as the library, so the system's stands in its place. A system may have none.
  const auto system = read_file(X509_get_default_cert_file(), max_authorities_bytes);
  return grpc::SslCredentials({.pem_root_certs = authorities + '\n' + system.value_or("")});
}

std::shared_ptr<grpc::Channel> open_channel(const std::string& host, uint16_t port, bool has_tls,
                                            const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(max_answer_bytes);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 200);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  // Callers know what is safe to send again, and gRPC's own retries would keep a copy of each request.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (is_loopback(host)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!credentials.certified_name.empty()) arguments.SetSslTargetNameOverride(credentials.certified_name);
  // Without a scheme, a host named "unix" would be read as one.
  return grpc::CreateCustomChannel(fmt::format("dns:///{}:{}", host, port),
                                   has_tls ? tls_trusting(credentials.authorities) : grpc::InsecureChannelCredentials(),
                                   arguments);
}

class GrpcNode final : public NodeApi {
 public:
  GrpcNode(const std::string& host, uint16_t port, bool has_tls, const Credentials& credentials)
      : address_(fmt::format("{}{}:{}", has_tls ? tls_scheme : "", host, port)),
        operator_token_(credentials.operator_token),
        channel_(open_channel(host, port, has_tls, credentials)) {}

  Verdict invoke(const char* path, const Message& request, Message& response) override {
    grpc::ClientContext context;
    prepare(path, context);
    context.set_deadline(std::chrono::system_clock::now() + milliseconds(requested_wait_ms(request)) + call_time_limit);
    const grpc::Status status = grpc_call(*channel_, path, context, request, response);
    if (!status.ok()) return explain(status, context);
    return {};
  }

 private:
  Verdict read_stream(const char* path, const Message& request, Message& message, const std::function<bool()>& take,
                      const std::stop_token& stop) override {
    grpc::ClientContext context;
    prepare(path, context);
    const std::stop_callback cancel(stop, [&context] { context.TryCancel(); });
    const std::unique_ptr<grpc::ClientReader<Message>> reader(grpc::internal::ClientReaderFactory<Message>::Create(
        channel_.get(), {path, grpc::internal::RpcMethod::SERVER_STREAMING}, &context, request));
    bool wants_more = true;
    while (wants_more && reader->Read(&message)) wants_more = take();
    if (!wants_more) context.TryCancel();
    const grpc::Status status = reader->Finish();
    if (status.ok() || !wants_more || stop.stop_requested()) return {};
    return explain(status, context);
  }

  void prepare(const char* path, grpc::ClientContext& context) const {
    // A channel that has failed fails each call at once, and makes headway only while somebody waits on it.
    if (channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      channel_->WaitForConnected(std::chrono::system_clock::now() + reconnect_grace);
    }
    if (is_operator_method(path) && !operator_token_.empty()) {
      context.AddMetadata("authorization", "Bearer " + operator_token_);
    }
  }

  std::unexpected<Error> explain(const grpc::Status& status, const grpc::ClientContext& context) const {
    const auto& trailers = context.GetServerTrailingMetadata();
    if (const auto found = trailers.find(refusal_code_header); found != trailers.end()) {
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
      case grpc::UNIMPLEMENTED:
        return reject(Code::not_found, "the node at {} does not offer that: it is turned off there, or this is no node",
                      address_);
      case grpc::UNAVAILABLE:
      case grpc::CANCELLED:
        if (address_.starts_with(tls_scheme)) {
          return reject(Code::unavailable,
                        "cannot reach a node at {} with a certificate that is trusted for that name: check the "
                        "address, or name the certificate in SSL_CERT_FILE",
                        address_);
        }
        return reject(Code::unavailable,
                      "cannot reach a node at {}: start one with `crosscheck node`, or give its gRPC address in --node",
                      address_);
      default:
        return reject(Code::unavailable, "{} did not answer as a node does (gRPC status {}, {:?}): check the address",
                      address_, static_cast<int>(status.error_code()), status.error_message());
    }
  }

  std::string address_;
  std::string operator_token_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace

Result<std::unique_ptr<NodeApi>> connect(std::string_view address, const Credentials& credentials) {
  const bool has_tls = address.starts_with(tls_scheme);
  if (has_tls) address.remove_prefix(tls_scheme.size());
  const size_t colon = std::min(address.rfind(':'), address.size());
  const std::string host = lower_case(address.substr(0, colon));
  const auto port = whole_number<uint16_t>(address.substr(std::min(colon + 1, address.size())));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  const std::string_view letters = bracketed ? "[]:.0123456789abcdef" : "-_.0123456789abcdefghijklmnopqrstuvwxyz";
  if (!port || *port == 0 || host.empty() || host.find_first_not_of(letters) != std::string::npos) {
    return reject(Code::malformed, "{:?} is not a node's address: write it as HOST:PORT", address);
  }
  if (!credentials.operator_token.empty() && !has_tls && !is_loopback(host)) {
    return reject(
        Code::not_allowed,
        "the operator's token would travel to {0} unencrypted: use https://{0}, or run this on the node's machine",
        address);
  }
  return std::make_unique<GrpcNode>(host, *port, has_tls, credentials);
}

}  // namespace crosscheck::client
