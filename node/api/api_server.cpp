#include "node/api/api_server.h"

#include "node/api/ports.h"

namespace crosscheck::node {
namespace {

class ListeningApiServer final : public ApiServer {
 public:
  ListeningApiServer(Store& store, Submitter& submitter, Exchange& exchange, FaultHandler on_fault)
      : api_(store, submitter, exchange, [on_fault = std::move(on_fault)](const std::exception& fault) {
          on_fault({Code::file_error, fault.what()});
        }) {}
  ListeningApiServer(const ListeningApiServer&) = delete;
  ListeningApiServer& operator=(const ListeningApiServer&) = delete;
  ~ListeningApiServer() override { api_.stop(); }

  Verdict listen(const ApiConfig& config) {
    auto grpc = open_grpc_port(config.grpc, api_);
    CROSSCHECK_TRY(grpc);
    grpc_ = std::move(*grpc);
    auto http = open_http_port(config.http, api_);
    CROSSCHECK_TRY(http);
    http_ = std::move(*http);
    return {};
  }

  Endpoint grpc_address() const override { return grpc_->address(); }
  Endpoint http_address() const override { return http_->address(); }

 private:
  Api api_;
  std::unique_ptr<ApiPort> grpc_;
  std::unique_ptr<ApiPort> http_;
};

}  // namespace

Result<std::unique_ptr<ApiServer>> ApiServer::start(const ApiConfig& config, Store& store, Submitter& submitter,
                                                    Exchange& exchange, FaultHandler on_fault) {
  auto server = std::make_unique<ListeningApiServer>(store, submitter, exchange, std::move(on_fault));
  CROSSCHECK_TRY(server->listen(config));
  return server;
}

}  // namespace crosscheck::node
