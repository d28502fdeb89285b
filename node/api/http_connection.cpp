#include "node/api/http_connection.h"

#include <arpa/inet.h>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/json/serialize.hpp>

#include "core/text.h"

namespace crosscheck::node {
namespace {

namespace http = boost::beast::http;

/// For a request to arrive, or an answer to be taken.
constexpr std::chrono::seconds http_timeout{30};
/// While it is the client that waits.
constexpr std::chrono::hours http_patience{24};
/// Closing with bytes unread would reset the connection, and the client could lose the answer.
constexpr std::chrono::seconds http_linger{2};
constexpr uint32_t max_http_header_bytes = 16 << 10;

constexpr std::string_view json_type = "application/json";
constexpr std::string_view connect_stream_type = "application/connect+json";
constexpr size_t envelope_head_bytes = 5;
constexpr char last_envelope_flag = 2;

/// A page on another site can point its own name at this machine, and is then of the same origin as the node. It cannot
/// do that with an address, or with a name that the operator chose.
bool is_own_host(std::string_view header, const std::vector<std::string>& hosts) {
  const bool bracketed = header.starts_with('[');
  const size_t end = std::min(bracketed ? header.find(']') : header.find(':'), header.size());
  const std::string_view port = header.substr(std::min(end + (bracketed ? 1 : 0), header.size()));
  if (port.find_first_not_of(":0123456789") != std::string_view::npos) return false;
  const std::string host = lower_case(header.substr(0, end).substr(bracketed ? 1 : 0));
  in6_addr address{};
  return host.empty() || host == "localhost" || std::ranges::count(hosts, host, lower_case) > 0 ||
         inet_pton(bracketed ? AF_INET6 : AF_INET, host.c_str(), &address) == 1;
}

boost::json::value connect_error(const Error& error) {
  return {{"code", wire_status(error.code).connect}, {"message", error.detail}};
}

Page refusal_page(const Error& error, unsigned status = 0) {
  return {status == 0 ? wire_status(error.code).http : status,
          std::string(json_type),
          {{refusal_code_header, std::to_string(static_cast<int>(error.code))}},
          boost::json::serialize(connect_error(error))};
}

std::string response_head(const Page& page) {
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", page.status,
                                 std::string_view(http::obsolete_reason(http::int_to_status(page.status))));
  const auto add = [&head](std::string_view name, std::string value) {
    std::erase_if(value, [](unsigned char letter) { return letter < ' '; });
    head += fmt::format("{}: {}\r\n", name, value);
  };
  add("Content-Type", page.content_type);
  add("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : page.headers) add(name, value);
  return head;
}

Bytes in_envelope(char flags, ByteView message) {
  Bytes bytes(1, flags);
  append_big_endian(bytes, static_cast<uint32_t>(message.size()));
  return bytes.append(message);
}

/// It lives as long as something is pending on it.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(std::shared_ptr<HttpSocket> socket, Caller caller, HttpSite& site)
      : socket_(std::move(socket)), caller_(std::move(caller)), site_(&site) {}
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection() { count_arriving(0); }

  void start() {
    auto lease = site_->api->gate().hold(Gate::Holding::http_connection, caller_);
    if (!lease) {
      // With no lingering: a connection that is not counted must not stay open.
      return socket_->write(whole_response(refusal_page(lease.error())), [self = shared_from_this()] {});
    }
    lease_ = std::move(*lease);
    next_request();
  }

 private:
  void next_request() {
    parser_.emplace();
    parser_->header_limit(max_http_header_bytes);
    parser_->body_limit(max_request_bytes);
    route_ = nullptr;
    keeps_alive_ = wants_head_only_ = false;
    socket_->close_after(http_timeout);
    parse();
  }

  void count_arriving(size_t bytes) { site_->arriving_bytes += bytes - std::exchange(arriving_bytes_, bytes); }

  void parse() {
    while (!unread_.empty() && !parser_->is_done()) {
      const bool had_head = parser_->is_header_done();
      boost::system::error_code error;
      unread_.erase(0, parser_->put(boost::asio::buffer(unread_), error));
      if (error == http::error::need_more && unread_.size() <= max_http_header_bytes) break;
      if (error == http::error::body_limit) {
        return send(refusal_page({Code::oversized, "the request is larger than this method takes"}, 413));
      }
      if (error) return send(refusal_page({Code::malformed, "this is not HTTP/1.1, or its headers are too long"}));
      if (had_head || !parser_->is_header_done()) continue;
      if (const auto refusal = judge_head()) return send(*refusal);
      if (!parser_->is_done() && boost::beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
        return socket_->write("HTTP/1.1 100 Continue\r\n\r\n", [self = shared_from_this()] { self->parse(); });
      }
    }
    if (parser_->is_done()) return route_ == nullptr ? get_page() : call();
    count_arriving(parser_->get().body().size());
    if (site_->arriving_bytes > Gate::max_held_bytes) {
      return send(refusal_page({Code::busy, "the node is receiving too much; try again shortly"}));
    }
    socket_->read([self = shared_from_this()](ByteView bytes) {
      self->unread_ += bytes;
      if (!bytes.empty()) self->parse();
    });
  }

  std::string_view path() const {
    const std::string_view target = parser_->get().target();
    return target.substr(0, target.find('?'));
  }

  std::optional<Page> judge_head() {
    const auto& request = parser_->get();
    wants_head_only_ = request.method() == http::verb::head;
    if (!is_own_host(request[http::field::host], site_->hosts)) {
      return refusal_page(
          {Code::not_allowed, "this node does not go by that name; add it to api.hosts in config.toml"});
    }
    const Routes& routes = site_->api->routes();
    const auto method = routes.methods().find(path());
    if (method != routes.methods().end()) return judge_call(method->second);
    if ((request.method() != http::verb::get && !wants_head_only_) || routes.pages_at(path()) == nullptr) {
      return refusal_page({Code::not_found, "no such method; try POST /crosscheck.v1.Node/GetStatus"});
    }
    if (!parser_->is_done()) return refusal_page({Code::malformed, "a request for a page has no body"});
    const Verdict counted = site_->api->gate().count_request(caller_, 0);
    return counted ? std::nullopt : std::optional(refusal_page(counted.error()));
  }

  std::optional<Page> judge_call(const Route& route) {
    const auto& request = parser_->get();
    if (request.method() != http::verb::post) {
      Page refusal = refusal_page({Code::malformed, "methods are called by POST"}, 405);
      refusal.headers.emplace_back("Allow", "POST");
      return refusal;
    }
    // A browser asks leave before it sends these types to another origin, and is given none.
    const std::string_view declared = request[http::field::content_type];
    const std::string type = lower_case(declared.substr(0, declared.find_first_of("; ")));
    has_envelopes_ = route.open_stream && type == connect_stream_type;
    if (type != json_type && !has_envelopes_) {
      return refusal_page({Code::malformed, "send the header Content-Type: application/json"}, 415);
    }
    // A body that comes in chunks has no length yet, so it counts as the largest.
    const size_t size_bytes = parser_->chunked() ? route.max_bytes : parser_->content_length().value_or(0);
    const Verdict admitted = site_->api->gate().admit(route, caller_, size_bytes, request[http::field::authorization]);
    if (!admitted) return refusal_page(admitted.error(), admitted.error().code == Code::oversized ? 413 : 0);
    parser_->body_limit(route.max_bytes);
    route_ = &route;
    return std::nullopt;
  }

  /// Carries the API's reply back to the port's thread.
  template <class Value>
  Reply<Value> reply_to(void (HttpConnection::*take)(Result<Value>)) {
    socket_->close_after(http_patience);
    return Reply<Value>([self = shared_from_this(), take](Result<Value> result) mutable {
      HttpSocket& socket = *self->socket_;
      socket.post(
          [self = std::move(self), take, result = std::move(result)]() mutable { (*self.*take)(std::move(result)); });
    });
  }

  void get_page() {
    const auto& request = parser_->get();
    keeps_alive_ = parser_->keep_alive();
    const std::string_view target = request.target();
    PageRequest asked{.path = std::string(path()),
                      .query = std::string(target.substr(std::min(path().size() + 1, target.size()))),
                      .origin = fmt::format("{}://{}", site_->has_tls ? "https" : "http",
                                            std::string_view(request[http::field::host])),
                      .caller = caller_};
    for (const auto& field : request) asked.headers.emplace(lower_case(field.name_string()), field.value());
    site_->api->serve(*site_->api->routes().pages_at(path()), std::move(asked), reply_to(&HttpConnection::take_page));
  }

  void take_page(Result<Page> page) { send(page ? std::move(*page) : refusal_page(page.error())); }

  void call() {
    count_arriving(0);
    RawRequest request{route_, caller_, Encoding::json, std::move(parser_->get().body())};
    if (route_->open_stream) return open_stream(std::move(request));
    keeps_alive_ = parser_->keep_alive();
    site_->api->serve(std::move(request), reply_to(&HttpConnection::take_answer));
  }

  void take_answer(Result<Bytes> answer) {
    send(answer ? Page{.content_type = std::string(json_type), .body = std::move(*answer)}
                : refusal_page(answer.error()));
  }

  std::string whole_response(const Page& page) const {
    std::string bytes = response_head(page);
    const bool has_body = page.status != 204 && page.status != 304;
    if (has_body) bytes += fmt::format("Content-Length: {}\r\n", page.body.size());
    bytes += keeps_alive_ ? "Connection: keep-alive\r\n\r\n" : "Connection: close\r\n\r\n";
    if (has_body && !wants_head_only_) bytes += page.body;
    return bytes;
  }

  void send(const Page& page) {
    write(whole_response(page), keeps_alive_ ? &HttpConnection::next_request : &HttpConnection::hang_up);
  }

  void write(Bytes bytes, void (HttpConnection::*then)()) {
    socket_->close_after(http_timeout);
    socket_->write(std::move(bytes), [self = shared_from_this(), then] { (*self.*then)(); });
  }

  void hang_up() {
    socket_->end_writing();
    socket_->close_after(http_linger);
    if (!stream_) await_end();
  }

  void await_end() {
    socket_->read([self = shared_from_this()](ByteView bytes) {
      if (!bytes.empty()) return self->await_end();
      if (self->stream_) self->site_->api->cancel(self->stream_);
    });
  }

  void open_stream(RawRequest request) {
    if (has_envelopes_) {
      const Bytes enveloped = std::move(request.body);
      request.body = enveloped.substr(std::min(envelope_head_bytes, enveloped.size()));
      if (in_envelope(0, request.body) != enveloped) {
        return send(refusal_page({Code::malformed, "the body must be one uncompressed envelope"}));
      }
    }
    auto stream = site_->api->open_stream(std::move(request));
    if (!stream) return send(refusal_page(stream.error()));
    stream_ = std::move(*stream);
    await_end();
    const Page page{.content_type = std::string(has_envelopes_ ? connect_stream_type : "application/x-ndjson"),
                    .headers = {{"Cache-Control", "no-store"}, {"Connection", "close"}}};
    write(response_head(page) + "\r\n", &HttpConnection::pull);
  }

  void pull() { site_->api->pull(stream_, reply_to(&HttpConnection::take_message)); }

  void take_message(Result<std::optional<Bytes>> message) {
    if (message && *message) {
      return write(has_envelopes_ ? in_envelope(0, **message) : **message + '\n', &HttpConnection::pull);
    }
    boost::json::object ending;
    if (!message) {
      ending["error"] = connect_error(message.error());
      ending["metadata"].emplace_object()[refusal_code_header].emplace_array().emplace_back(
          std::to_string(static_cast<int>(message.error().code)));
    }
    const std::string last = boost::json::serialize(ending);
    if (has_envelopes_) return write(in_envelope(last_envelope_flag, last), &HttpConnection::hang_up);
    message ? hang_up() : write(last + '\n', &HttpConnection::hang_up);
  }

  std::shared_ptr<HttpSocket> socket_;
  Caller caller_;
  HttpSite* site_;
  Gate::Lease lease_;
  Bytes unread_;
  size_t arriving_bytes_ = 0;
  std::optional<http::request_parser<http::string_body>> parser_;
  /// Null for a page.
  const Route* route_ = nullptr;
  bool keeps_alive_ = false;
  bool wants_head_only_ = false;
  bool has_envelopes_ = false;
  Api::OpenStream stream_;
};

}  // namespace

void serve_http(std::shared_ptr<HttpSocket> socket, const Caller& caller, HttpSite& site) {
  std::make_shared<HttpConnection>(std::move(socket), caller, site)->start();
}

}  // namespace crosscheck::node
