#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <memory>

#include "core/error.h"

namespace crosscheck::node {

/// The most that one request may take, as it is sent.
inline constexpr size_t max_request_bytes = size_t{16} << 20U;

/// One request, whichever port it came by. It is answered exactly once: if it is dropped, then with Code::unavailable.
/// The request and the response belong to the port, and may be gone once it is answered.
class Call {
 public:
  using Message = google::protobuf::Message;
  using Done = std::function<void(const Verdict&)>;

  Call(const Message& request, Message& response, Done done)
      : request_(&request), response_(&response), done_(std::move(done)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (done_) done_(reject(Code::unavailable, "the node is stopping; try again, or try another node"));
  }

  template <class Request>
  const Request& request() const {
    return dynamic_cast<const Request&>(*request_);
  }

  template <class Response>
  Response& response() {
    return dynamic_cast<Response&>(*response_);
  }

  void finish(const Verdict& verdict = {}) {
    Done done;
    done.swap(done_);
    done(verdict);
  }

  template <class Response>
  void answer(Result<Response> result) {
    if (!result) return finish(std::unexpected(std::move(result.error())));
    response<Response>() = std::move(*result);
    finish();
  }

 private:
  const Message* request_;
  Message* response_;
  Done done_;
};

using OpenCall = std::unique_ptr<Call>;

/// How the ports report one of our codes.
struct WireStatus {
  int grpc;
  std::string_view connect;
  unsigned http;
};

constexpr WireStatus wire_status(Code code) {
  switch (code) {
    case Code::malformed:
    case Code::oversized:
    case Code::out_of_range:
    case Code::bad_proof:
      return {3, "invalid_argument", 400};
    case Code::not_found:
      return {5, "not_found", 404};
    case Code::busy:
      return {8, "resource_exhausted", 429};
    case Code::unavailable:
      return {14, "unavailable", 503};
    default:
      return {9, "failed_precondition", 400};
  }
}

}  // namespace crosscheck::node
