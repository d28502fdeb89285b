#include "p2p/transport/transport.h"

#include <boost/asio/post.hpp>
#include <spdlog/spdlog.h>

#include <map>
#include <ranges>
#include <thread>

#include "p2p/transport/connection.h"

namespace crosscheck::p2p {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr Time tend_interval{100};
constexpr Time max_redial_wait{5000};
constexpr size_t max_handshakes = 64;

std::string short_name(const NodeId& node) { return node.hex().substr(0, 8); }

class AsioTransport final : public Transport, private ConnectionOwner {
 public:
  explicit AsioTransport(TransportSettings settings)
      : settings_(std::move(settings)), self_(node_id_of(settings_.secret)) {
    configure_tls(tls_.native_handle(), settings_.secret);
    for (const PeerAddress& address : settings_.persistent) {
      if (address.id != self_) redials_.emplace(address.id, Redial{address});
    }
    const tcp::endpoint endpoint =
        *tcp::resolver(context_).resolve(settings_.listen_host, std::to_string(settings_.listen_port)).begin();
    acceptor_ = tcp::acceptor(context_, endpoint);
    port_ = acceptor_.local_endpoint().port();
  }

  ~AsioTransport() override { stop(); }

  void start(TransportListener& listener) override {
    listener_ = &listener;
    accept();
    tend();
    thread_ = std::jthread([this] { context_.run(); });
  }

  void stop() override {
    context_.stop();
    thread_ = {};
  }

  uint16_t port() const override { return port_; }

  void send(PeerId peer, Channel channel, SharedBytes message) override {
    with_connection(peer, [channel, message = std::move(message)](Connection& to) { to.send(channel, message); });
  }

  void disconnect(PeerId peer, std::string reason) override {
    with_connection(peer, [reason = std::move(reason)](Connection& connection) { connection.close(reason); });
  }

 private:
  struct Redial {
    PeerAddress address;
    bool dialling = false;
    Time wait{0};
    std::chrono::steady_clock::time_point due;
    /// A failure is logged when it differs from the one before.
    std::string last_failure;
  };

  template <class Action>
  void with_connection(PeerId peer, Action action) {
    asio::post(context_, [this, peer, action = std::move(action)] {
      if (const auto found = connections_.find(peer); found != connections_.end()) action(*found->second);
    });
  }

  std::shared_ptr<Connection> open(tcp::socket socket) {
    const PeerId id{next_id_++};
    ConnectionOwner& owner = *this;
    return connections_[id] = std::make_shared<Connection>(id, std::move(socket), tls_, settings_.chain_id, owner);
  }

  void accept() {
    accepting_ = true;
    acceptor_.async_accept([this](const boost::system::error_code& error, tcp::socket socket) {
      // After an error, such as having no descriptor to spare, tend() tries again.
      accepting_ = false;
      if (error) return;
      make_room_for_handshake();
      open(std::move(socket))->accept();
      accept();
    });
  }

  /// The oldest gives way, so idle sockets cannot shut out a peer that is quick to shake hands.
  void make_room_for_handshake() {
    auto waiting = connections_ | std::views::values | std::views::filter([](const auto& connection) {
                     return !connection->is_greeted() && !connection->dialled();
                   });
    if (std::cmp_greater_equal(std::ranges::distance(waiting), max_handshakes)) {
      waiting.front()->close("too many handshakes are under way");
    }
  }

  void tend() {
    for (auto next = connections_.begin(); next != connections_.end();) (next++)->second->tend();
    if (!accepting_) accept();
    for (auto& [node, redial] : redials_) {
      if (redial.dialling || peers_.contains(node) || std::chrono::steady_clock::now() < redial.due) continue;
      redial.dialling = true;
      open(tcp::socket(context_))->dial(node, redial.address.host, redial.address.port);
    }
    timer_.expires_after(tend_interval);
    timer_.async_wait([this](const boost::system::error_code& error) {
      if (!error) tend();
    });
  }

  void greeted(Connection& connection) override {
    const NodeId& node = connection.node();
    if (node == self_) return connection.close("it is this node");
    if (const auto found = peers_.find(node); found != peers_.end()) {
      // When two nodes dial each other, both keep the call that the lower id made. A second call in the same
      // direction means that the caller has lost the first.
      Connection& rival = *found->second;
      const bool replaces = rival.dialled() == connection.dialled() || connection.dialled() == (self_ < node);
      (replaces ? rival : connection).close("there is another connection to it");
      if (!replaces) return;
    } else if (!redials_.contains(node) && guests() >= settings_.max_guests) {
      return connection.close("this node has no room for more peers");
    }
    peers_[node] = &connection;
    spdlog::info("connected to peer {}", short_name(node));
    listener_->peer_up(connection.id());
  }

  size_t guests() const {
    return std::ranges::count_if(peers_, [this](const auto& peer) { return !redials_.contains(peer.first); });
  }

  void received(Connection& connection, Channel channel, SharedBytes message) override {
    listener_->received(connection.id(), channel, std::move(message));
  }

  void closed(Connection& connection, const std::string& reason) override {
    const NodeId& node = connection.node();
    const auto peer = peers_.find(node);
    const bool was_up = peer != peers_.end() && peer->second == &connection;
    if (was_up) {
      peers_.erase(peer);
      spdlog::info("lost peer {}: {}", short_name(node), reason);
      listener_->peer_down(connection.id());
    }
    if (connection.dialled()) {
      plan_redial(redials_.at(node), connection.is_greeted(), reason);
    } else if (!was_up) {
      spdlog::debug("refused a caller: {}", reason);
    }
    connections_.erase(connection.id());
  }

  static void plan_redial(Redial& redial, bool reached, const std::string& reason) {
    redial.dialling = false;
    redial.wait = reached ? tend_interval : std::clamp(2 * redial.wait, tend_interval, max_redial_wait);
    redial.due = std::chrono::steady_clock::now() + redial.wait;
    if (!reached && reason != redial.last_failure) {
      spdlog::warn("cannot reach peer {} at {}:{}, and will keep trying: {}", short_name(redial.address.id),
                   redial.address.host, redial.address.port, reason);
    }
    redial.last_failure = reached ? "" : reason;
  }

  TransportSettings settings_;
  NodeId self_;
  asio::ssl::context tls_{asio::ssl::context::tls};
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  asio::steady_timer timer_{context_};
  uint16_t port_ = 0;
  bool accepting_ = false;
  TransportListener* listener_ = nullptr;

  uint64_t next_id_ = 1;
  std::map<PeerId, std::shared_ptr<Connection>> connections_;
  /// The connections that the listener knows of.
  std::map<NodeId, Connection*> peers_;
  std::map<NodeId, Redial> redials_;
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
