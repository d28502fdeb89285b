#include "node/api/api_server.h"

#include "core/files.h"
#include "node/api/node_service.h"
#include "node/api/ports.h"
#include "node/api/store_services.h"

namespace crosscheck::node {
namespace {

constexpr size_t operator_token_bytes = 32;
constexpr size_t max_pem_bytes = size_t{1} << 20U;

Result<Bytes> operator_token_of(const Home& home) {
  if (!std::filesystem::exists(home.operator_token_file())) {
    CROSSCHECK_TRY(write_secret_file(home.operator_token_file(), random_bytes(operator_token_bytes)));
  }
  return read_secret_file(home.operator_token_file());
}

Result<std::optional<TlsIdentity>> tls_identity_of(const Home& home, const ApiConfig& config) {
  if (config.tls_certificate.empty()) return std::nullopt;
  auto certificates = read_file(home.root / config.tls_certificate, max_pem_bytes);
  CROSSCHECK_TRY(certificates);
  auto key = read_file(home.root / config.tls_key, max_pem_bytes);
  CROSSCHECK_TRY(key);
  return TlsIdentity{std::move(*certificates), std::move(*key)};
}

class ListeningApiServer final : public ApiServer {
 public:
  ListeningApiServer(const ApiConfig& config, ByteView operator_token, Routes routes, Store& store,
                     Submitter& submitter, Exchange& exchange, const TaskQueue::OnException& on_exception)
      : routes_(std::move(routes)),
        gate_(config, operator_token),
        node_service_(routes_, store, submitter, exchange, on_exception),
        api_(routes_, gate_, on_exception) {
    add_history_service(routes_, store);
    add_proofs_service(routes_, store);
    add_rehearsal_service(routes_, store);
    submitter.on_commit([wake = api_.stream_waker()](const SharedCommit& /*commit*/) { wake(); });
  }
  ListeningApiServer(const ListeningApiServer&) = delete;
  ListeningApiServer& operator=(const ListeningApiServer&) = delete;
  ~ListeningApiServer() override {
    api_.stop();
    routes_.stop();
  }

  Verdict listen(const ApiConfig& config, const std::optional<TlsIdentity>& tls) {
    // This port comes first, since it can say what is wrong with a certificate.
    auto http = open_http_port(config, tls, api_);
    CROSSCHECK_TRY(http);
    http_ = std::move(*http);
    auto grpc = open_grpc_port(config, tls, api_);
    CROSSCHECK_TRY(grpc);
    grpc_ = std::move(*grpc);
    return {};
  }

  Endpoint grpc_address() const override { return grpc_->address(); }
  Endpoint http_address() const override { return http_->address(); }

 private:
  Routes routes_;
  Gate gate_;
  NodeService node_service_;
  Api api_;
  std::unique_ptr<ApiPort> grpc_;
  std::unique_ptr<ApiPort> http_;
};

}  // namespace

Result<std::unique_ptr<ApiServer>> ApiServer::start(const Home& home, const ApiConfig& config, Routes routes,
                                                    Store& store, Submitter& submitter, Exchange& exchange,
                                                    FaultHandler on_fault) {
  const auto token = operator_token_of(home);
  CROSSCHECK_TRY(token);
  const auto tls = tls_identity_of(home, config);
  CROSSCHECK_TRY(tls);
  auto server = std::make_unique<ListeningApiServer>(
      config, *token, std::move(routes), store, submitter, exchange,
      [on_fault = std::move(on_fault)](const std::exception& fault) { on_fault({Code::file_error, fault.what()}); });
  CROSSCHECK_TRY(server->listen(config, *tls));
  return server;
}

}  // namespace crosscheck::node
