#include "cli/ports.h"

#include <netdb.h>
#include <unistd.h>

namespace crosscheck::cli {

Verdict check_can_listen(const node::Endpoint& address) {
  const addrinfo wanted{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int fault = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found)) {
    return reject(Code::unavailable, "cannot listen on {}: {}", address.text(), gai_strerror(fault));
  }
  const int probe = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // As the node does, so that the closing connections of a node that has just stopped are not in the way.
  const int reuse = 1;
  const bool bound = probe >= 0 && setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
                     bind(probe, found->ai_addr, found->ai_addrlen) == 0;
  const int cause = errno;
  if (probe >= 0) close(probe);
  freeaddrinfo(found);
  if (bound) return {};
  return reject(Code::unavailable, "cannot listen on {}: {}", address.text(), std::system_category().message(cause));
}

}  // namespace crosscheck::cli
