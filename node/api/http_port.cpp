#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/json/serialize.hpp>
#include <google/protobuf/util/json_util.h>

#include "node/api/ports.h"

namespace crosscheck::node {
namespace {

namespace http = boost::beast::http;
using TcpEndpoint = boost::asio::ip::tcp::endpoint;
using TcpSocket = boost::asio::ip::tcp::socket;
using SocketError = boost::system::error_code;

constexpr size_t max_http_connections = 256;
/// For a request to arrive, or an answer to be taken.
constexpr std::chrono::seconds http_timeout{30};
constexpr std::chrono::milliseconds http_accept_pause{100};

const google::protobuf::MethodDescriptor* method_at(std::string_view target) {
  const auto& service = *v1::SubmitRequest::descriptor()->file()->FindServiceByName("Node");
  const std::string prefix = fmt::format("/{}/", service.full_name());
  return target.starts_with(prefix) ? service.FindMethodByName(std::string(target.substr(prefix.size()))) : nullptr;
}

std::unique_ptr<Call::Message> empty_message(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Call::Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

/// Reads a request, answers it, and reads the next. It lives as long as something is pending on it.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  /// The port counts its connections by the copies of `token`.
  HttpConnection(TcpSocket socket, Api& api, std::shared_ptr<void> token)
      : stream_(std::move(socket)), api_(&api), token_(std::move(token)) {}

  void read() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->body_limit(max_request_bytes);
    stream_.expires_after(http_timeout);
    http::async_read(stream_, buffer_, *parser_,
                     std::function([self = shared_from_this()](SocketError error, size_t) { self->on_read(error); }));
  }

  void refuse(const Error& error, std::optional<http::status> status = {}) {
    const WireStatus wire = wire_status(error.code);
    const boost::json::value body{{"code", wire.connect}, {"message", error.detail}};
    reply_ = {status.value_or(static_cast<http::status>(wire.http)), 11, boost::json::serialize(body)};
    reply_.set("crosscheck-code", std::to_string(static_cast<int>(error.code)));
    if (status == http::status::method_not_allowed) reply_.set(http::field::allow, "POST");
    write();
  }

 private:
  void on_read(SocketError error) {
    keep_alive_ = !error && parser_->keep_alive();
    if (error == http::error::body_limit) {
      return refuse({Code::oversized, fmt::format("a request takes at most {} bytes", max_request_bytes)},
                    http::status::payload_too_large);
    }
    if (error) return;

    const auto request = parser_->release();
    const auto* method = method_at(request.target());
    if (method == nullptr) return refuse({Code::not_found, "no such method; try POST /crosscheck.v1.Node/GetStatus"});
    if (request.method() != http::verb::post) {
      return refuse({Code::malformed, "methods are called by POST"}, http::status::method_not_allowed);
    }
    // A browser asks leave before it sends this type to another origin, and is given none.
    const std::string_view type = request[http::field::content_type];
    if (!boost::beast::iequals(type.substr(0, type.find_first_of("; ")), "application/json")) {
      return refuse({Code::malformed, "send the header Content-Type: application/json"},
                    http::status::unsupported_media_type);
    }
    call(*method, request.body().empty() ? "{}" : request.body());
  }

  void call(const google::protobuf::MethodDescriptor& method, const std::string& json) {
    request_ = empty_message(method.input_type());
    response_ = empty_message(method.output_type());
    if (const auto parsed = google::protobuf::util::JsonStringToMessage(json, request_.get()); !parsed.ok()) {
      // The cause quotes the request, which need not be text.
      std::string cause = parsed.message().ToString().substr(0, 200);
      std::ranges::replace_if(cause, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
      return refuse({Code::malformed, fmt::format("the body is no {}: {}", method.input_type()->name(), cause)});
    }
    api_->serve(*request_, *response_, [self = shared_from_this()](const Verdict& verdict) {
      boost::asio::post(self->stream_.get_executor(), [self, verdict] { self->answer(verdict); });
    });
  }

  void answer(const Verdict& verdict) {
    const auto response = std::move(response_);
    request_.reset();
    if (!verdict) return refuse(verdict.error());
    google::protobuf::util::JsonPrintOptions options;
    options.always_print_primitive_fields = true;
    reply_ = {http::status::ok, 11};
    if (google::protobuf::util::MessageToJsonString(*response, &reply_.body(), options).ok()) return write();
    refuse({Code::unavailable, "the answer cannot be written as JSON; use gRPC"});
  }

  void write() {
    reply_.set(http::field::content_type, "application/json");
    reply_.keep_alive(keep_alive_);
    reply_.prepare_payload();
    stream_.expires_after(http_timeout);
    http::async_write(stream_, reply_, std::function([self = shared_from_this()](SocketError error, size_t) {
                        if (!error && self->keep_alive_) self->read();
                      }));
  }

  boost::beast::tcp_stream stream_;
  Api* api_;
  std::shared_ptr<void> token_;
  boost::beast::flat_buffer buffer_;
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  bool keep_alive_ = false;
  std::unique_ptr<Call::Message> request_;
  std::unique_ptr<Call::Message> response_;
  http::response<http::string_body> reply_;
};

class HttpPort final : public ApiPort {
 public:
  /// Throws if it cannot listen.
  HttpPort(const Endpoint& address, Api& api)
      : api_(&api), acceptor_(io_, resolve(address)), address_{address.host, acceptor_.local_endpoint().port()} {
    accept();
    thread_ = std::jthread([this] { io_.run(); });
  }
  HttpPort(const HttpPort&) = delete;
  HttpPort& operator=(const HttpPort&) = delete;
  // The answers that are queued go out first.
  ~HttpPort() override {
    boost::asio::post(io_, [this] { io_.stop(); });
  }

  Endpoint address() const override { return address_; }

 private:
  TcpEndpoint resolve(const Endpoint& address) {
    return boost::asio::ip::tcp::resolver(io_).resolve(address.host, std::to_string(address.port)).begin()->endpoint();
  }

  void accept() {
    acceptor_.async_accept([this](SocketError error, TcpSocket socket) {
      if (error) {
        // The process is probably out of descriptors, and trying again at once would spin.
        pause_.expires_after(http_accept_pause);
        return pause_.async_wait([this](SocketError) { accept(); });
      }
      const bool is_full = std::cmp_greater(token_.use_count(), max_http_connections);
      const auto connection = std::make_shared<HttpConnection>(std::move(socket), *api_, token_);
      is_full ? connection->refuse({Code::busy, "the node has too many connections; try again shortly"})
              : connection->read();
      accept();
    });
  }

  Api* api_;
  std::shared_ptr<void> token_ = std::make_shared<char>();
  boost::asio::io_context io_{1};
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer pause_{io_};
  Endpoint address_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<ApiPort>> open_http_port(const Endpoint& address, Api& api) {
  try {
    return std::make_unique<HttpPort>(address, api);
  } catch (const boost::system::system_error& error) {
    return reject(Code::unavailable, "cannot listen on {}: {}; change api.http in config.toml", address.text(),
                  error.code().message());
  }
}

}  // namespace crosscheck::node
