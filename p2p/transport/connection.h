#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

#include <atomic>

#include "p2p/frames.h"
#include "p2p/greeting.h"
#include "p2p/transport/identity.h"

namespace crosscheck::p2p {

class Connection;

IpAddress ip_of(const boost::asio::ip::address& address);

class ConnectionOwner {
 public:
  virtual ~ConnectionOwner() = default;

  /// Both handshakes are done.
  virtual void greeted(Connection& connection, const Greeting& greeting) = 0;
  virtual void received(Connection& connection, Channel channel, SharedBytes message) = 0;
  /// Its frames are malformed. The owner closes it.
  virtual void broke_protocol(Connection& connection, const std::string& reason) = 0;
  /// Called once, greeted or not.
  virtual void closed(Connection& connection, const std::string& reason) = 0;
};

/// One stream to one peer, from the TCP connect to its end. It lives on the transport's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  Connection(PeerId id, Socket socket, boost::asio::ssl::context& tls, Greeting greeting, ConnectionOwner& owner);

  /// Call one of these two, once.
  void accept();
  void dial(const PeerAddress& address);

  void send(Channel channel, SharedBytes message);
  /// Call it every second or sooner. It ends a stalled connection and keeps a quiet one alive.
  void tend();
  /// The owner hears of it later, never during this call.
  void close(const std::string& reason);

  PeerId id() const { return id_; }
  bool is_unknown_caller() const { return !dialled_ && !greeted_ && !closed_; }
  /// Known once it is connected.
  const IpAddress& ip() const { return ip_; }
  /// Whom it was dialled for; or, once greeted, who called.
  const NodeId& node() const { return node_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Bytes handed to the owner and not yet let go. Messages may outlive the connection.
  /// The channels before Channel::exchange share the first count.
  using Backlog = std::array<std::atomic<size_t>, channel_count>;

  /// A completion handler that closes on an error and otherwise calls `next`.
  template <class Next>
  auto then(Next next);

  void connect(const std::vector<boost::asio::ip::tcp::endpoint>& endpoints);
  void shake_hands();
  void greet();
  void take_greeting(ByteView bytes);
  void read();
  void take(ByteView bytes);
  void deliver(Inbox::Message message);
  void write();

  PeerId id_;
  boost::asio::ssl::stream<Socket> stream_;
  boost::asio::ip::tcp::resolver resolver_;
  boost::asio::steady_timer pause_;
  Greeting greeting_;
  ConnectionOwner* owner_;
  NodeId node_;
  IpAddress ip_;
  bool dialled_ = false;
  bool greeted_ = false;
  bool closed_ = false;
  size_t ungreeted_bytes_ = 0;

  Inbox inbox_;
  Outbox outbox_;
  Bytes read_buffer_;
  /// Not empty exactly while a write is under way.
  Bytes write_buffer_;
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
  Clock::time_point opened_ = Clock::now();
  Clock::time_point connect_deadline_ = Clock::time_point::max();
  Clock::time_point last_read_ = opened_;
  Clock::time_point last_write_ = opened_;
};

}  // namespace crosscheck::p2p
