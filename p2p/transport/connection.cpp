#include "p2p/transport/connection.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/write.hpp>
#include <netinet/tcp.h>

namespace crosscheck::p2p {
namespace {

constexpr std::chrono::seconds handshake_timeout{10};
/// The kernel waits ever longer between attempts, so a fresh call gets through sooner once a path is mended.
constexpr std::chrono::seconds connect_timeout{4};
constexpr std::chrono::seconds keepalive_interval{3};
constexpr std::chrono::seconds silence_timeout{15};
constexpr std::chrono::milliseconds backlog_pause{5};
constexpr size_t max_backlog_bytes = size_t{16} << 20U;
/// An urgent message waits behind this much of a long one at most, and as much again that the kernel has yet to send.
constexpr int write_batch_bytes = 64 * 1024;

}  // namespace

IpAddress ip_of(const boost::asio::ip::address& address) {
  namespace ip = boost::asio::ip;
  return {(address.is_v4() ? ip::make_address_v6(ip::v4_mapped, address.to_v4()) : address.to_v6()).to_bytes()};
}

Connection::Connection(PeerId id, Socket socket, boost::asio::ssl::context& tls, Greeting greeting,
                       ConnectionOwner& owner)
    : id_(id),
      stream_(std::move(socket), tls),
      resolver_(stream_.get_executor()),
      pause_(stream_.get_executor()),
      greeting_(std::move(greeting)),
      owner_(&owner),
      read_buffer_(max_frame_payload_bytes, '\0') {}

template <class Next>
auto Connection::then(Next next) {
  return [self = shared_from_this(), next](const boost::system::error_code& error, const auto&... results) {
    if (error) {
      const bool ended = error == boost::asio::ssl::error::stream_truncated || error == boost::asio::error::eof;
      self->close(ended ? "it closed the connection" : error.message());
    } else if (!self->closed_) {
      next(results...);
    }
  };
}

void Connection::accept() { shake_hands(); }

void Connection::dial(const PeerAddress& address) {
  dialled_ = true;
  node_ = address.id;
  // Names are resolved one at a time, and a plain address should not wait behind them.
  boost::system::error_code is_name;
  const auto plain = boost::asio::ip::make_address(address.host, is_name);
  if (!is_name) return connect({{plain, address.port}});
  resolver_.async_resolve(address.host, std::to_string(address.port),
                          then([this](const auto& found) { connect({found.begin(), found.end()}); }));
}

void Connection::connect(const std::vector<boost::asio::ip::tcp::endpoint>& endpoints) {
  connect_deadline_ = Clock::now() + connect_timeout;
  boost::asio::async_connect(stream_.next_layer(), endpoints, then([this](const auto&) { shake_hands(); }));
}

void Connection::shake_hands() {
  connect_deadline_ = Clock::time_point::max();
  Socket& socket = stream_.next_layer();
  boost::system::error_code error;
  ip_ = ip_of(socket.remote_endpoint(error).address());
  if (error || socket.set_option(boost::asio::ip::tcp::no_delay(true), error)) return close(error.message());
  // A kernel without this option only queues more.
  setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &write_batch_bytes, sizeof write_batch_bytes);
  using Role = boost::asio::ssl::stream_base;
  stream_.async_handshake(dialled_ ? Role::client : Role::server, then([this] { greet(); }));
}

void Connection::greet() {
  const auto node = peer_node_id(stream_.native_handle());
  if (!node) return close("it has no Ed25519 key");
  if (dialled_ && *node != node_) return close(fmt::format("the node at that address has the id {}", node->hex()));
  node_ = *node;
  send(Channel::consensus, std::make_shared<Bytes>(greeting_.encode()));
  read();
}

void Connection::take_greeting(ByteView bytes) {
  const auto theirs = Greeting::decode(bytes, greeting_.chain_id);
  if (!theirs) return close(theirs.error().detail);
  greeted_ = true;
  if ((dialled_ ? greeting_ : *theirs).is_visit) inbox_.confine_to_visit();
  owner_->greeted(*this, *theirs);
}

void Connection::read() {
  if (backlog_->front() > max_backlog_bytes) {
    // The silence is this node's doing.
    last_read_ = Clock::now();
    pause_.expires_after(backlog_pause);
    pause_.async_wait(then([this] { read(); }));
    return;
  }
  stream_.async_read_some(boost::asio::buffer(read_buffer_), then([this](size_t length) {
                            last_read_ = Clock::now();
                            take(ByteView(read_buffer_).substr(0, length));
                            if (!closed_) read();
                          }));
}

void Connection::take(ByteView bytes) {
  auto messages = inbox_.feed(bytes);
  if (!messages) return owner_->broke_protocol(*this, messages.error().detail);
  if (!greeted_ && messages->empty()) {
    ungreeted_bytes_ += bytes.size();
    if (ungreeted_bytes_ > max_greeting_bytes) close("its greeting is too long");
  }
  for (Inbox::Message& message : *messages) {
    if (closed_) return;
    if (greeted_) {
      deliver(std::move(message));
    } else {
      take_greeting(message.bytes);
    }
  }
}

void Connection::deliver(Inbox::Message message) {
  const bool may_drop = message.channel >= Channel::exchange;
  const std::shared_ptr<std::atomic<size_t>> held(backlog_,
                                                  &backlog_->at(may_drop ? static_cast<size_t>(message.channel) : 0));
  if (may_drop && *held > std::max(max_backlog_bytes, 2 * max_message_bytes(message.channel))) return;
  const size_t cost = message.bytes.size() + message_overhead_bytes;
  *held += cost;
  auto bytes = std::make_shared<const Bytes>(std::move(message.bytes));
  owner_->received(*this, message.channel,
                   SharedBytes(bytes.get(), [bytes, held, cost](const Bytes*) { *held -= cost; }));
}

void Connection::send(Channel channel, SharedBytes message) {
  if (closed_ || !outbox_.push(channel, std::move(message)) || !write_buffer_.empty()) return;
  write();
}

void Connection::write() {
  outbox_.drain(write_buffer_, write_batch_bytes);
  if (write_buffer_.empty()) return;
  last_write_ = Clock::now();
  boost::asio::async_write(stream_, boost::asio::buffer(write_buffer_), then([this](size_t) {
                             write_buffer_.clear();
                             write();
                           }));
}

void Connection::tend() {
  if (closed_) return;
  const auto now = Clock::now();
  if (!greeted_) {
    if (now > connect_deadline_) close("it does not answer");
    if (now - opened_ > handshake_timeout) close("the handshake timed out");
  } else if (now - last_read_ > silence_timeout) {
    close("it went silent");
  } else if (write_buffer_.empty() && now - last_write_ > keepalive_interval) {
    write_buffer_ = keepalive_frame;
    write();
  }
}

void Connection::close(const std::string& reason) {
  if (closed_) return;
  closed_ = true;
  boost::system::error_code ignored;
  std::ignore = stream_.next_layer().close(ignored);
  resolver_.cancel();
  pause_.cancel();
  boost::asio::post(stream_.get_executor(),
                    [self = shared_from_this(), reason] { self->owner_->closed(*self, reason); });
}

}  // namespace crosscheck::p2p
