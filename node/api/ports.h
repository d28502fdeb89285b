#pragma once

#include "node/api/api.h"
#include "node/config.h"

namespace crosscheck::node {

/// A listening socket that hands its calls to the API. Stop the API before closing it, so that no call is left open.
class ApiPort {
 public:
  virtual ~ApiPort() = default;
  virtual Endpoint address() const = 0;
};

/// With reflection and the standard health service.
Result<std::unique_ptr<ApiPort>> open_grpc_port(const Endpoint& address, Api& api);
/// Connect's unary protocol, in JSON.
Result<std::unique_ptr<ApiPort>> open_http_port(const Endpoint& address, Api& api);

}  // namespace crosscheck::node
