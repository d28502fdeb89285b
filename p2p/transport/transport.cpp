#include "p2p/transport/transport.h"

#include <boost/asio/post.hpp>
#include <spdlog/spdlog.h>

#include <map>
#include <thread>

#include "p2p/transport/book_keeper.h"
#include "p2p/transport/connection.h"

namespace crosscheck::p2p {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr size_t max_handshakes = 64;
constexpr size_t handshakes_from_subnet = 16;

template <class Clock>
Time time_on() {
  return std::chrono::duration_cast<Time>(Clock::now().time_since_epoch());
}

class AsioTransport final : public Transport, private ConnectionOwner, private Wires {
 public:
  explicit AsioTransport(TransportSettings settings)
      : settings_(std::move(settings)), book_keeper_(settings_.address_book_file) {
    configure_tls(tls_.native_handle(), settings_.secret);
    const tcp::endpoint endpoint =
        *tcp::resolver(context_).resolve(settings_.listen_host, std::to_string(settings_.listen_port)).begin();
    acceptor_ = tcp::acceptor(context_, endpoint);
    port_ = acceptor_.local_endpoint().port();
    if (ip_of(endpoint.address()).scope() == Scope::loopback) settings_.overlay.stays_on_loopback = true;
    if (settings_.public_port == 0) settings_.public_port = port_;
  }

  ~AsioTransport() override { stop(); }

  void start(TransportListener& listener) override {
    Wires& wires = *this;
    overlay_.emplace(node_id_of(settings_.secret), settings_.overlay, wires, listener, load<uint64_t>(random_bytes(8)),
                     now());
    book_keeper_.load(*overlay_, now());
    tend();
    thread_ = std::jthread([this] { context_.run(); });
  }

  void stop() override {
    context_.stop();
    if (!thread_.joinable()) return;
    thread_.join();
    book_keeper_.finish(*overlay_, now());
  }

  uint16_t port() const override { return port_; }

  void send(PeerId peer, Channel channel, SharedBytes message) override {
    asio::post(context_, [this, peer, channel, message = std::move(message)] { write(peer, channel, message); });
  }

  void disconnect(PeerId peer, std::string reason) override {
    with_overlay([peer, reason = std::move(reason)](Overlay& overlay, Time now) { overlay.blame(peer, reason, now); });
  }

  void with_overlay(OverlayTask task) override {
    asio::post(context_, [this, task = std::move(task)] { task(*overlay_, now()); });
  }

 private:
  /// Since 1970, as of the start. It follows no later jump of the date.
  Time now() const { return time_on<std::chrono::steady_clock>() + clock_offset_; }

  Connection& open(tcp::socket socket, bool is_visit) {
    const PeerId id{next_id_++};
    const uint16_t listed_port = settings_.overlay.discovers ? settings_.public_port : 0;
    ConnectionOwner& owner = *this;
    return *(connections_[id] = std::make_shared<Connection>(
                 id, std::move(socket), tls_, Greeting{settings_.chain_id, listed_port, is_visit}, owner));
  }

  PeerId dial(const PeerAddress& address, bool is_visit) override {
    Connection& connection = open(tcp::socket(context_), is_visit);
    connection.dial(address);
    return connection.id();
  }

  void write(PeerId link, Channel channel, SharedBytes message) override {
    if (const auto found = connections_.find(link); found != connections_.end()) {
      found->second->send(channel, std::move(message));
    }
  }

  void hang_up(PeerId link, const std::string& reason) override {
    if (const auto found = connections_.find(link); found != connections_.end()) found->second->close(reason);
  }

  void accept() {
    accepting_ = true;
    acceptor_.async_accept(caller_, [this](const boost::system::error_code& error, tcp::socket socket) {
      // After an error, such as having no descriptor to spare, tend() tries again.
      accepting_ = false;
      if (error) return;
      if (const IpAddress ip = ip_of(caller_.address()); overlay_->admits(ip, now())) {
        make_room_for_handshake(ip);
        open(std::move(socket), false).accept();
      }
      accept();
    });
  }

  /// The oldest gives way, so idle sockets cannot shut out a peer that is quick to shake hands.
  void make_room_for_handshake(const IpAddress& ip) {
    std::vector<Connection*> waiting;
    std::vector<Connection*> same_subnet;
    for (const auto& [id, connection] : connections_) {
      if (!connection->is_unknown_caller()) continue;
      waiting.push_back(connection.get());
      if (share_subnet(connection->ip(), ip)) same_subnet.push_back(connection.get());
    }
    if (same_subnet.size() >= handshakes_from_subnet) {
      same_subnet.front()->close("too many handshakes from its network are under way");
    } else if (waiting.size() >= max_handshakes) {
      waiting.front()->close("too many handshakes are under way");
    }
  }

  void tend() {
    for (const auto& [id, connection] : connections_) connection->tend();
    if (!accepting_) accept();
    overlay_->tick(now());
    book_keeper_.tend(*overlay_, now());
    timer_.expires_after(Overlay::tick_interval);
    timer_.async_wait([this](const boost::system::error_code& error) {
      if (!error) tend();
    });
  }

  void greeted(Connection& connection, const Greeting& greeting) override {
    overlay_->greeted(connection.id(), connection.node(), connection.ip(), greeting, now());
  }

  void received(Connection& connection, Channel channel, SharedBytes message) override {
    overlay_->received(connection.id(), channel, std::move(message), now());
  }

  void broke_protocol(Connection& connection, const std::string& reason) override {
    overlay_->blame(connection.id(), reason, now());
  }

  void closed(Connection& connection, const std::string& reason) override {
    spdlog::debug("a connection with {} ended: {}", connection.ip().text(), reason);
    overlay_->closed(connection.id(), reason, now());
    connections_.erase(connection.id());
  }

  TransportSettings settings_;
  Time clock_offset_ = time_on<std::chrono::system_clock>() - time_on<std::chrono::steady_clock>();
  BookKeeper book_keeper_;
  asio::ssl::context tls_{asio::ssl::context::tls};
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  tcp::endpoint caller_;
  asio::steady_timer timer_{context_};
  uint16_t port_ = 0;
  bool accepting_ = false;

  uint64_t next_id_ = 1;
  std::map<PeerId, std::shared_ptr<Connection>> connections_;
  std::optional<Overlay> overlay_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Transport>> Transport::listen(TransportSettings settings) {
  const std::string address = fmt::format("{}:{}", settings.listen_host, settings.listen_port);
  try {
    return std::make_unique<AsioTransport>(std::move(settings));
  } catch (const boost::system::system_error& failure) {
    return reject(Code::unavailable, "cannot listen for peers on {}: {}. Stop whatever uses it, or change peers.listen",
                  address, failure.code().message());
  }
}

}  // namespace crosscheck::p2p
