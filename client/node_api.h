#pragma once

#include <functional>
#include <stop_token>

#include "core/error.h"
#include "core/methods.h"
#include "crosscheck/v1/api.pb.h"

namespace crosscheck::client {

/// A node's API: any method of any service, chosen by the type of its request. Safe to call from several threads.
/// Code::unavailable means that the node could not be reached.
class NodeApi {
 public:
  using Message = google::protobuf::Message;

  virtual ~NodeApi() = default;

  template <class Request>
    requires(!v1::MethodOf<Request>::streams)
  Result<ResponseTo<Request>> call(const Request& request) {
    ResponseTo<Request> response;
    CROSSCHECK_TRY(invoke(v1::MethodOf<Request>::path, request, response));
    return response;
  }

  /// Hands `take` each message of a stream, until the stream ends, `take` returns false or a stop is requested.
  template <class Request, class Take>
    requires v1::MethodOf<Request>::streams
  Verdict follow(const Request& request, Take take, const std::stop_token& stop = {}) {
    ResponseTo<Request> message;
    return read_stream(v1::MethodOf<Request>::path, request, message, [&] { return take(message); }, stop);
  }

  /// `request` and `response` are of the types of the method at `path`.
  virtual Verdict invoke(const char* path, const Message& request, Message& response) = 0;

 protected:
  virtual Verdict read_stream(const char* path, const Message& /*request*/, Message& /*message*/,
                              const std::function<bool()>& /*take*/, const std::stop_token& /*stop*/) {
    return reject(Code::not_found, "this node does not serve {}", path);
  }
};

}  // namespace crosscheck::client
