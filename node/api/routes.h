#pragma once

#include <map>
#include <vector>

#include "core/methods.h"
#include "node/api/call.h"

namespace crosscheck::node {

/// The most that a request may take as it is sent, unless its route says otherwise, and the most that a route may say.
inline constexpr size_t usual_request_bytes = size_t{64} << 10U;
inline constexpr size_t max_request_bytes = size_t{16} << 20U;

/// What a stream's source did when it was asked for a message.
enum class StreamStep : uint8_t {
  /// It filled one in.
  send,
  /// It has none yet, and should be asked again once other streams have had their turn.
  look_further,
  await_block,
  end,
};

/// A GET or HEAD on the HTTP port.
struct PageRequest {
  /// Both as they were sent, with their percent escapes; the query without its question mark.
  std::string path;
  std::string query;
  /// As the caller named this node, such as "http://localhost:7602".
  std::string origin;
  /// By their names in lower case.
  std::map<std::string, std::string, std::less<>> headers;
  Caller caller;

  /// Empty if it is absent.
  std::string_view header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }
};

struct Page {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  /// The port adds the length and X-Content-Type-Options.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

struct Route {
  using Message = google::protobuf::Message;
  using Source = std::move_only_function<Result<StreamStep>(Message&)>;

  const char* path;
  const Message* request_type;
  const Message* response_type;
  size_t max_bytes;
  /// Exactly one of the two is set.
  std::function<void(OpenCall)> handler;
  std::function<Result<Source>(const Message&)> open_stream;
};

/// What a node serves. A method added here is on both ports, and its service is listed by reflection and health.
/// Handlers share a few threads, so they must not wait. An exception from one counts as a disk fault.
class Routes {
 public:
  using PageHandler = std::function<Page(const PageRequest&)>;

  /// `handler` takes the request, and the Caller too if it likes, and gives a Result of the response.
  template <class Request, class Handler>
  void add(Handler handler, size_t max_bytes = usual_request_bytes) {
    const auto answer = [handler = std::move(handler)](OpenCall call) {
      if constexpr (std::invocable<const Handler&, const Request&, const Caller&>) {
        call->answer<ResponseTo<Request>>(handler(call->request<Request>(), call->caller()));
      } else {
        call->answer<ResponseTo<Request>>(handler(call->request<Request>()));
      }
    };
    add_deferred<Request>(answer, max_bytes);
  }

  /// For a method that keeps its call and answers later. See on_stop().
  template <class Request>
    requires(!v1::MethodOf<Request>::streams)
  void add_deferred(std::function<void(OpenCall)> handler, size_t max_bytes = usual_request_bytes) {
    route_of<Request>(max_bytes).handler = std::move(handler);
  }

  /// `open` takes the request and gives a Result of a source: something that is called with an empty response and
  /// gives a Result<StreamStep>. A source is asked only once its client has taken the message before.
  template <class Request, class Open>
    requires v1::MethodOf<Request>::streams
  void add_stream(Open open) {
    route_of<Request>(usual_request_bytes).open_stream =
        [open = std::move(open)](const Route::Message& request) -> Result<Route::Source> {
      auto source = open(dynamic_cast<const Request&>(request));
      CROSSCHECK_TRY(source);
      return Route::Source([source = std::move(*source)](Route::Message& message) mutable -> Result<StreamStep> {
        return source(dynamic_cast<ResponseTo<Request>&>(message));
      });
    };
  }

  /// For the paths that start with `prefix`, and with no longer prefix that was added.
  void add_pages(std::string prefix, PageHandler handler) { pages_[std::move(prefix)] = std::move(handler); }

  /// `drop_calls` must answer or destroy every call that is being kept. No handler runs after it.
  void on_stop(std::function<void()> drop_calls) { stoppers_.push_back(std::move(drop_calls)); }

  void stop() const {
    for (const auto& drop_calls : stoppers_) drop_calls();
  }

  /// By path.
  const std::map<std::string_view, Route>& methods() const { return methods_; }

  const PageHandler* pages_at(std::string_view path) const {
    // Of the prefixes of one path, the longest sorts last.
    for (auto entry = pages_.rbegin(); entry != pages_.rend(); ++entry) {
      if (path.starts_with(entry->first)) return &entry->second;
    }
    return nullptr;
  }

 private:
  template <class Request>
  Route& route_of(size_t max_bytes) {
    const char* const path = v1::MethodOf<Request>::path;
    return methods_[path] = {path, &Request::default_instance(), &ResponseTo<Request>::default_instance(),
                             std::min(max_bytes, max_request_bytes)};
  }

  std::map<std::string_view, Route> methods_;
  std::map<std::string, PageHandler> pages_;
  std::vector<std::function<void()>> stoppers_;
};

}  // namespace crosscheck::node
