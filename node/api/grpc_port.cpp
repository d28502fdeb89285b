#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>

#include "crosscheck/v1/api.grpc.pb.h"
#include "node/api/ports.h"

namespace crosscheck::node {
namespace {

/// How long answers have to reach their clients when the node stops.
constexpr std::chrono::milliseconds grpc_drain_time{500};

class GrpcService final : public v1::Node::CallbackService {
 public:
  explicit GrpcService(Api& api) : api_(&api) {}

 private:
  using Context = grpc::CallbackServerContext;
  using Reactor = grpc::ServerUnaryReactor;

  Reactor* GetStatus(Context* context, const v1::GetStatusRequest* in, v1::GetStatusResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetBlock(Context* context, const v1::GetBlockRequest* in, v1::GetBlockResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* Submit(Context* context, const v1::SubmitRequest* in, v1::SubmitResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetReceipt(Context* context, const v1::GetReceiptRequest* in, v1::GetReceiptResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetItem(Context* context, const v1::GetItemRequest* in, v1::GetItemResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetChain(Context* context, const v1::GetChainRequest* in, v1::GetChainResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetAccount(Context* context, const v1::GetAccountRequest* in, v1::GetAccountResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetRelation(Context* context, const v1::GetRelationRequest* in, v1::GetRelationResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetParticipant(Context* context, const v1::GetParticipantRequest* in,
                          v1::GetParticipantResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetCycle(Context* context, const v1::GetCycleRequest* in, v1::GetCycleResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetRows(Context* context, const v1::GetRowsRequest* in, v1::GetRowsResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* PutFactors(Context* context, const v1::PutFactorsRequest* in, v1::PutFactorsResponse* out) override {
    return serve(*context, *in, *out);
  }
  Reactor* GetFactors(Context* context, const v1::GetFactorsRequest* in, v1::GetFactorsResponse* out) override {
    return serve(*context, *in, *out);
  }

  Reactor* serve(Context& context, const Call::Message& request, Call::Message& response) {
    Reactor* reactor = context.DefaultReactor();
    api_->serve(request, response, [&context, reactor](const Verdict& verdict) {
      if (verdict) return reactor->Finish(grpc::Status::OK);
      const Error& error = verdict.error();
      context.AddTrailingMetadata("crosscheck-code", std::to_string(static_cast<int>(error.code)));
      reactor->Finish({static_cast<grpc::StatusCode>(wire_status(error.code).grpc), error.detail});
    });
    return reactor;
  }

  Api* api_;
};

class GrpcPort final : public ApiPort {
 public:
  GrpcPort(Endpoint address, Api& api) : address_(std::move(address)), service_(api) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(address_.text(), grpc::InsecureServerCredentials(), &port);
    // By default a second node could bind the same port, and would get half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(static_cast<int>(max_request_bytes));
    builder.RegisterService(&service_);
    server_ = builder.BuildAndStart();
    address_.port = static_cast<uint16_t>(port);
    if (server_) server_->GetHealthCheckService()->SetServingStatus(v1::Node::service_full_name(), true);
  }
  GrpcPort(const GrpcPort&) = delete;
  GrpcPort& operator=(const GrpcPort&) = delete;
  ~GrpcPort() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + grpc_drain_time);
  }

  bool is_open() const { return server_ != nullptr; }
  Endpoint address() const override { return address_; }

 private:
  Endpoint address_;
  GrpcService service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

Result<std::unique_ptr<ApiPort>> open_grpc_port(const Endpoint& address, Api& api) {
  auto port = std::make_unique<GrpcPort>(address, api);
  if (port->is_open()) return port;
  return reject(Code::unavailable,
                "cannot listen on {}: it is in use, or not this machine's; change api.grpc in config.toml",
                address.text());
}

}  // namespace crosscheck::node
