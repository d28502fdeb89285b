#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grpc/health/v1/health.pb.h"
#include "node/api/listener.h"
#include "node/api/ports.h"

namespace crosscheck::node {
namespace {

using GrpcContext = grpc::CallbackServerContext;

/// How long answers have to reach their clients when the node stops.
constexpr std::chrono::milliseconds grpc_drain_time{500};
/// For messages that are still arriving, which the gate has not seen.
constexpr size_t grpc_buffer_bytes = size_t{512} << 20U;
constexpr int grpc_calls_per_connection = 1024;
constexpr int grpc_keepalive_ms = 60'000;
constexpr int grpc_idle_ms = 300'000;

/// gRPC names a peer "ipv4:1.2.3.4:5" or "ipv6:%5B::1%5D:5".
Caller grpc_caller(const GrpcContext& context) {
  const std::string peer = context.peer();
  const size_t start = peer.find(':') + 1;
  std::string ip = peer.substr(start, peer.rfind(':') - start);
  if (ip.starts_with("%5B")) ip = ip.substr(3, ip.size() - 6);
  if (ip.starts_with('[')) ip = ip.substr(1, ip.size() - 2);
  return caller_at(ip);
}

Result<RawRequest> admit_grpc(Api& api, const Route& route, const GrpcContext& context, const grpc::ByteBuffer& body) {
  RawRequest request{&route, grpc_caller(context), Encoding::binary};
  std::string_view authorization;
  if (const auto found = context.client_metadata().find("authorization"); found != context.client_metadata().end()) {
    authorization = {found->second.data(), found->second.size()};
  }
  CROSSCHECK_TRY(api.gate().admit(route, request.caller, body.Length(), authorization));
  std::vector<grpc::Slice> slices;
  if (!body.Dump(&slices).ok()) return reject(Code::malformed, "the call has no request");
  request.body.reserve(body.Length());
  for (const grpc::Slice& slice : slices)
    request.body.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  return request;
}

grpc::Status grpc_refusal(GrpcContext& context, const Error& error) {
  context.AddTrailingMetadata(refusal_code_header, std::to_string(static_cast<int>(error.code)));
  return {static_cast<grpc::StatusCode>(wire_status(error.code).grpc), error.detail};
}

grpc::ByteBuffer grpc_buffer(const Bytes& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

grpc::ServerUnaryReactor* serve_grpc(Api& api, Result<RawRequest> request, GrpcContext& context,
                                     grpc::ByteBuffer& response) {
  grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
  Reply<Bytes> reply([&context, &response, reactor](const Result<Bytes>& answer) {
    if (!answer) return reactor->Finish(grpc_refusal(context, answer.error()));
    response = grpc_buffer(*answer);
    reactor->Finish(grpc::Status::OK);
  });
  request ? api.serve(std::move(*request), std::move(reply)) : reply(std::unexpected(request.error()));
  return reactor;
}

/// Until it finishes, exactly one pull or one write is pending. It deletes itself, as gRPC asks.
class GrpcStream final : public grpc::ServerWriteReactor<grpc::ByteBuffer> {
 public:
  GrpcStream(Api& api, Result<RawRequest> request, GrpcContext& context) : api_(&api), context_(&context) {
    auto stream = request ? api.open_stream(std::move(*request)) : std::unexpected(request.error());
    if (stream) {
      stream_ = std::move(*stream);
      StartSendInitialMetadata();
      pull();
    } else {
      Finish(grpc_refusal(context, stream.error()));
    }
  }

 private:
  void pull() {
    api_->pull(stream_, Reply<std::optional<Bytes>>([this](const Result<std::optional<Bytes>>& message) {
                 if (!message) return Finish(grpc_refusal(*context_, message.error()));
                 if (!*message) return Finish(grpc::Status::OK);
                 message_ = grpc_buffer(**message);
                 StartWrite(&message_);
               }));
  }

  void OnWriteDone(bool written) override { written ? pull() : Finish(grpc::Status::CANCELLED); }
  void OnCancel() override {
    if (stream_) api_->cancel(stream_);
  }
  void OnDone() override { delete this; }

  Api* api_;
  GrpcContext* context_;
  Api::OpenStream stream_;
  grpc::ByteBuffer message_;
};

/// Registers methods as gRPC's generated code does for raw ones. A generic service would be missing from reflection.
class GrpcService final : public grpc::Service {
 public:
  void add(Api& api, const Route& route) {
    namespace internal = grpc::internal;
    using Buffer = grpc::ByteBuffer;
    const auto kind = route.handler ? internal::RpcMethod::NORMAL_RPC : internal::RpcMethod::SERVER_STREAMING;
    AddMethod(new internal::RpcServiceMethod(route.path, kind, nullptr));
    const auto unary = [&api, &route](GrpcContext* context, const Buffer* request, Buffer* response) {
      return serve_grpc(api, admit_grpc(api, route, *context, *request), *context, *response);
    };
    const auto stream = [&api, &route](GrpcContext* context, const Buffer* request) {
      return new GrpcStream(api, admit_grpc(api, route, *context, *request), *context);
    };
    if (route.handler)
      return MarkMethodRawCallback(methods_++, new internal::CallbackUnaryHandler<Buffer, Buffer>(unary));
    MarkMethodRawCallback(methods_++, new internal::CallbackServerStreamingHandler<Buffer, Buffer>(stream));
  }

 private:
  int methods_ = 0;
};

std::shared_ptr<grpc::ServerCredentials> grpc_credentials(const std::optional<TlsIdentity>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({tls->key, tls->certificates});
  return grpc::SslServerCredentials(options);
}

/// Zero unless the descriptor is an open socket.
ino_t socket_identity(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/// gRPC has no limit on connections, which could take every descriptor from the store. So they are accepted here.
class GrpcPort final : public ApiPort {
 public:
  GrpcPort(std::unique_ptr<Listener> listener, const std::optional<TlsIdentity>& tls, Api& api)
      : listener_(std::move(listener)) {
    grpc::EnableDefaultHealthCheckService(true);
    // Reflection describes only what the program has linked.
    grpc::health::v1::HealthCheckRequest::descriptor();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, grpc_credentials(tls));
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, grpc_calls_per_connection);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, grpc_keepalive_ms);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, grpc_idle_ms);
    builder.SetMaxReceiveMessageSize(static_cast<int>(max_request_bytes));
    builder.SetResourceQuota(grpc::ResourceQuota().Resize(grpc_buffer_bytes));
    // gRPC would inflate a message whole before anything looked at its size.
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    for (const auto& [path, route] : api.routes().methods()) {
      services_[std::string(path.substr(1, path.rfind('/') - 1))].add(api, route);
    }
    for (auto& [name, service] : services_) builder.RegisterService(&service);
    server_ = builder.BuildAndStart();
    if (!server_) throw std::runtime_error("gRPC cannot start: check api.tls_certificate and api.tls_key");
    for (const auto& [name, service] : services_) server_->GetHealthCheckService()->SetServingStatus(name, true);
    listener_->start([this, &api](int descriptor, const Caller& caller) { welcome(api.gate(), descriptor, caller); });
  }
  GrpcPort(const GrpcPort&) = delete;
  GrpcPort& operator=(const GrpcPort&) = delete;
  ~GrpcPort() override {
    listener_.reset();
    server_->Shutdown(std::chrono::system_clock::now() + grpc_drain_time);
  }

  Endpoint address() const override { return listener_->address(); }

 private:
  struct Connection {
    int descriptor;
    ino_t identity;
    Gate::Lease lease;
  };

  void welcome(Gate& gate, int descriptor, const Caller& caller) {
    // gRPC does not say when it closes one.
    std::erase_if(connections_,
                  [](const Connection& known) { return socket_identity(known.descriptor) != known.identity; });
    auto lease = gate.hold(Gate::Holding::grpc_connection, caller);
    if (!lease) return static_cast<void>(::close(descriptor));
    connections_.push_back({descriptor, socket_identity(descriptor), std::move(*lease)});
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection{.fd = descriptor};
    acceptor_->HandleNewConnection(&connection);
  }

  std::unique_ptr<Listener> listener_;
  std::vector<Connection> connections_;
  std::map<std::string, GrpcService> services_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

Result<std::unique_ptr<ApiPort>> open_grpc_port(const ApiConfig& config, const std::optional<TlsIdentity>& tls,
                                                Api& api) {
  auto listener = Listener::open(config.grpc, "api.grpc");
  CROSSCHECK_TRY(listener);
  return std::make_unique<GrpcPort>(std::move(*listener), tls, api);
}

}  // namespace crosscheck::node
