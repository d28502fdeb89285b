#pragma once

#include "node/api/api.h"

namespace crosscheck::node {

/// One client's connection, with or without TLS. All but post() is for the port's thread, where callbacks run too.
class HttpSocket {
 public:
  virtual ~HttpSocket() = default;

  /// Gives the next bytes, or none once the connection has ended.
  virtual void read(std::function<void(ByteView)> done) = 0;
  /// Calls `done` only if all of it was written.
  virtual void write(Bytes bytes, std::function<void()> done) = 0;
  /// Closes the connection unless this is called again in time.
  virtual void close_after(std::chrono::seconds time) = 0;
  virtual void end_writing() = 0;
  virtual void post(std::move_only_function<void()> task) = 0;
};

/// What the connections of one port share.
struct HttpSite {
  Api* api;
  /// The names that it answers to, beside localhost and addresses.
  std::vector<std::string> hosts;
  bool has_tls = false;
  /// Of the requests that are still arriving.
  size_t arriving_bytes = 0;
};

/// Answers the socket's requests one after another, until either side ends.
void serve_http(std::shared_ptr<HttpSocket> socket, const Caller& caller, HttpSite& site);

}  // namespace crosscheck::node
