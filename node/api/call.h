#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <memory>
#include <utility>

#include "core/error.h"

namespace crosscheck::node {

struct Caller {
  /// Its IPv4 address, or the first 64 bits of its IPv6 address, since one household holds all the rest.
  std::string address;
  bool is_loopback = false;
};

/// A callback that is called exactly once: if it is dropped, then with Code::unavailable.
template <class Value>
class Reply {
 public:
  using Send = std::move_only_function<void(Result<Value>)>;

  explicit Reply(Send send) : send_(std::move(send)) {}
  Reply(Reply&& other) noexcept : send_(std::exchange(other.send_, nullptr)) {}
  ~Reply() {
    if (send_) send_(reject(Code::unavailable, "the node is stopping; try again, or try another node"));
  }

  void operator()(Result<Value> result) { std::exchange(send_, nullptr)(std::move(result)); }

 private:
  Send send_;
};

/// One request, whichever port it came by. It may be answered on any thread.
class Call {
 public:
  using Message = google::protobuf::Message;

  Call(Caller caller, std::unique_ptr<Message> request, std::unique_ptr<Message> response, Reply<const Message*> reply)
      : caller_(std::move(caller)),
        request_(std::move(request)),
        response_(std::move(response)),
        reply_(std::move(reply)) {}

  const Caller& caller() const { return caller_; }

  template <class Request>
  const Request& request() const {
    return dynamic_cast<const Request&>(*request_);
  }

  template <class Response>
  Response& response() {
    return dynamic_cast<Response&>(*response_);
  }

  void finish(const Verdict& verdict = {}) {
    if (!verdict) return reply_(std::unexpected(verdict.error()));
    reply_(response_.get());
  }

  template <class Response>
  void answer(Result<Response> result) {
    if (!result) return finish(std::unexpected(std::move(result.error())));
    response<Response>() = std::move(*result);
    finish();
  }

 private:
  Caller caller_;
  std::unique_ptr<Message> request_;
  std::unique_ptr<Message> response_;
  Reply<const Message*> reply_;
};

using OpenCall = std::unique_ptr<Call>;

}  // namespace crosscheck::node
