#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "node/api/http_connection.h"
#include "node/api/listener.h"
#include "node/api/ports.h"

namespace crosscheck::node {
namespace {

namespace ssl = boost::asio::ssl;
using TcpSocket = boost::asio::ip::tcp::socket;
using SocketError = boost::system::error_code;
using Transferred = std::function<void(SocketError, size_t)>;

constexpr std::chrono::seconds tls_handshake_time{10};

class AsioHttpSocket final : public HttpSocket, public std::enable_shared_from_this<AsioHttpSocket> {
 public:
  AsioHttpSocket(boost::asio::io_context& io, TcpSocket socket) : io_(&io), socket_(std::move(socket)), deadline_(io) {}

  void shake_hands(ssl::context& context, std::function<void()> done) {
    close_after(tls_handshake_time);
    tls_.emplace(socket_, context)
        .async_handshake(ssl::stream_base::server, [done = std::move(done)](SocketError error) {
          if (!error) done();
        });
  }

  void read(std::function<void(ByteView)> done) override {
    Transferred take = [this, done = std::move(done)](SocketError /*error*/, size_t size) {
      done({arrived_.data(), size});
    };
    const auto buffer = boost::asio::buffer(arrived_);
    tls_ ? tls_->async_read_some(buffer, std::move(take)) : socket_.async_read_some(buffer, std::move(take));
  }

  void write(Bytes bytes, std::function<void()> done) override {
    leaving_ = std::move(bytes);
    Transferred sent = [this, done = std::move(done)](SocketError error, size_t /*size*/) {
      Bytes().swap(leaving_);
      error ? close() : done();
    };
    const auto buffer = boost::asio::buffer(leaving_);
    tls_ ? boost::asio::async_write(*tls_, buffer, std::move(sent))
         : boost::asio::async_write(socket_, buffer, std::move(sent));
  }

  void close_after(std::chrono::seconds time) override {
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](SocketError cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void end_writing() override {
    if (tls_) return tls_->async_shutdown([self = shared_from_this()](SocketError /*error*/) {});
    SocketError ignored;
    std::ignore = socket_.shutdown(TcpSocket::shutdown_send, ignored);
  }

  void post(std::move_only_function<void()> task) override { boost::asio::post(*io_, std::move(task)); }

 private:
  void close() {
    SocketError ignored;
    std::ignore = socket_.close(ignored);
  }

  boost::asio::io_context* io_;
  TcpSocket socket_;
  std::optional<ssl::stream<TcpSocket&>> tls_;
  boost::asio::steady_timer deadline_;
  std::array<char, size_t{16} << 10U> arrived_{};
  Bytes leaving_;
};

Result<ssl::context> tls_context(const TlsIdentity& identity) {
  try {
    ssl::context context(ssl::context::tls_server);
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    // OpenSSL would otherwise ask at the terminal for an encrypted key's passphrase.
    context.set_password_callback([](size_t, ssl::context::password_purpose) { return std::string(); });
    context.use_certificate_chain(boost::asio::buffer(identity.certificates));
    context.use_private_key(boost::asio::buffer(identity.key), ssl::context::pem);
    if (SSL_CTX_check_private_key(context.native_handle()) == 1) return context;
    return reject(Code::malformed, "api.tls_key is not the key of api.tls_certificate");
  } catch (const boost::system::system_error& error) {
    return reject(Code::malformed, "api.tls_certificate and api.tls_key must be a matching pair in unencrypted PEM: {}",
                  error.code().message());
  }
}

class HttpPort final : public ApiPort {
 public:
  HttpPort(std::unique_ptr<Listener> listener, const ApiConfig& config, std::optional<ssl::context> tls, Api& api)
      : site_{&api, config.hosts, tls.has_value()}, tls_(std::move(tls)), listener_(std::move(listener)) {
    listener_->start([this](int descriptor, const Caller& caller) {
      // Asio needs the family only to name endpoints, which nothing asks of these sockets.
      TcpSocket socket(io_);
      SocketError error;
      if (socket.assign(boost::asio::ip::tcp::v4(), descriptor, error)) return static_cast<void>(::close(descriptor));
      boost::asio::post(io_, [this, caller, socket = std::move(socket)]() mutable {
        welcome(std::make_shared<AsioHttpSocket>(io_, std::move(socket)), caller);
      });
    });
  }
  HttpPort(const HttpPort&) = delete;
  HttpPort& operator=(const HttpPort&) = delete;
  // The answers that are queued go out first.
  ~HttpPort() override {
    boost::asio::post(io_, [this] { io_.stop(); });
  }

  Endpoint address() const override { return listener_->address(); }

 private:
  void welcome(const std::shared_ptr<AsioHttpSocket>& socket, const Caller& caller) {
    if (!tls_) return serve_http(socket, caller, site_);
    Gate& gate = site_.api->gate();
    auto lease = gate.hold(Gate::Holding::http_connection, caller);
    if (!lease || !gate.count_request(caller, 0)) return;
    socket->shake_hands(*tls_, [this, socket, caller, lease = std::move(*lease)]() mutable {
      lease.reset();
      serve_http(socket, caller, site_);
    });
  }

  HttpSite site_;
  std::optional<ssl::context> tls_;
  boost::asio::io_context io_{1};
  std::jthread thread_{[this] {
    const auto running = boost::asio::make_work_guard(io_);
    io_.run();
  }};
  std::unique_ptr<Listener> listener_;
};

}  // namespace

Result<std::unique_ptr<ApiPort>> open_http_port(const ApiConfig& config, const std::optional<TlsIdentity>& tls,
                                                Api& api) {
  std::optional<ssl::context> context;
  if (tls) {
    auto made = tls_context(*tls);
    CROSSCHECK_TRY(made);
    context = std::move(*made);
  }
  auto listener = Listener::open(config.http, "api.http");
  CROSSCHECK_TRY(listener);
  return std::make_unique<HttpPort>(std::move(*listener), config, std::move(context), api);
}

}  // namespace crosscheck::node
