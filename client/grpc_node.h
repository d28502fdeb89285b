#pragma once

#include <memory>

#include "client/node_api.h"

namespace crosscheck::client {

struct Credentials {
  /// PEM certificates to trust beside the system's.
  std::string authorities;
  /// The name that the node's certificate must bear, if it is not the host in its address.
  std::string certified_name;
  /// In hex. It goes only to operator methods, and only over TLS or loopback.
  std::string operator_token;
};

/// The node at HOST:PORT over gRPC, or at https://HOST:PORT with TLS. Nothing connects until the first call. Every call
/// but a stream has a deadline, and a node that has restarted is found again within a fraction of a second.
Result<std::unique_ptr<NodeApi>> connect(std::string_view address, const Credentials& credentials = {});

}  // namespace crosscheck::client
