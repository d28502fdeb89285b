#pragma once

#include "node/api/api.h"

namespace crosscheck::node {

/// A listening socket that hands its calls to the API. Stop the API before closing it, so that no call is left open.
class ApiPort {
 public:
  virtual ~ApiPort() = default;
  virtual Endpoint address() const = 0;
};

/// Both in PEM.
struct TlsIdentity {
  std::string certificates;
  std::string key;
};

/// With reflection and the standard health service.
Result<std::unique_ptr<ApiPort>> open_grpc_port(const ApiConfig& config, const std::optional<TlsIdentity>& tls,
                                                Api& api);
/// Connect's protocol in JSON, and pages.
Result<std::unique_ptr<ApiPort>> open_http_port(const ApiConfig& config, const std::optional<TlsIdentity>& tls,
                                                Api& api);

}  // namespace crosscheck::node
