#include "p2p/transport/connection.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/write.hpp>

#include "core/block.h"
#include "crosscheck/v1/peer.pb.h"

namespace crosscheck::p2p {
namespace {

constexpr std::chrono::seconds handshake_timeout{10};
constexpr std::chrono::seconds keepalive_interval{3};
constexpr std::chrono::seconds silence_timeout{15};
constexpr std::chrono::milliseconds backlog_pause{5};
constexpr size_t max_backlog_bytes = size_t{16} << 20U;
constexpr size_t max_hello_bytes = 1024;
/// An urgent message waits behind this much of a long one at most, beside what the kernel holds.
constexpr size_t write_batch_bytes = size_t{64} * 1024;

}  // namespace

Connection::Connection(PeerId id, Socket socket, boost::asio::ssl::context& tls, std::string chain_id,
                       ConnectionOwner& owner)
    : id_(id),
      stream_(std::move(socket), tls),
      resolver_(stream_.get_executor()),
      pause_(stream_.get_executor()),
      chain_id_(std::move(chain_id)),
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

void Connection::dial(const NodeId& expected, const std::string& host, uint16_t port) {
  dialled_ = true;
  node_ = expected;
  resolver_.async_resolve(host, std::to_string(port), then([this](const auto& addresses) {
                            boost::asio::async_connect(stream_.next_layer(), addresses,
                                                       then([this](const auto&) { shake_hands(); }));
                          }));
}

void Connection::shake_hands() {
  boost::system::error_code error;
  if (stream_.next_layer().set_option(boost::asio::ip::tcp::no_delay(true), error)) return close(error.message());
  using Role = boost::asio::ssl::stream_base;
  stream_.async_handshake(dialled_ ? Role::client : Role::server, then([this] { greet(); }));
}

void Connection::greet() {
  const auto node = peer_node_id(stream_.native_handle());
  if (!node) return close("it has no Ed25519 key");
  if (dialled_ && *node != node_) return close(fmt::format("the node at that address has the id {}", node->hex()));
  node_ = *node;
  v1::PeerHello hello;
  hello.set_protocol_version(protocol_version);
  hello.set_chain_id(chain_id_);
  send(Channel::consensus, std::make_shared<Bytes>(hello.SerializeAsString()));
  read();
}

Verdict Connection::check_hello(ByteView bytes) const {
  v1::PeerHello hello;
  if (!hello.ParseFromString(Bytes(bytes))) return reject(Code::malformed, "its greeting is malformed");
  if (hello.chain_id() != chain_id_) return reject(Code::not_allowed, "it is on the chain {:?}", hello.chain_id());
  if (hello.protocol_version() != protocol_version) {
    return reject(Code::not_allowed, "it speaks protocol version {}, and this node {}", hello.protocol_version(),
                  protocol_version);
  }
  return {};
}

void Connection::read() {
  if (backlog_->other_bytes > max_backlog_bytes) {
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
  if (!messages) return close(messages.error().detail);
  if (!greeted_ && messages->empty()) {
    ungreeted_bytes_ += bytes.size();
    if (ungreeted_bytes_ > max_hello_bytes) close("its greeting is too long");
  }
  for (Inbox::Message& message : *messages) {
    if (closed_) return;
    if (greeted_) {
      deliver(std::move(message));
    } else if (const Verdict verdict = check_hello(message.bytes); !verdict) {
      close(verdict.error().detail);
    } else {
      greeted_ = true;
      owner_->greeted(*this);
    }
  }
}

void Connection::deliver(Inbox::Message message) {
  const bool exchange = message.channel == Channel::exchange;
  const std::shared_ptr<std::atomic<size_t>> held(backlog_,
                                                  exchange ? &backlog_->exchange_bytes : &backlog_->other_bytes);
  if (exchange && *held > max_backlog_bytes) return;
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
  const auto now = Clock::now();
  if (!greeted_) {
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
  // The owner is about to let go of it.
  const auto self = shared_from_this();
  boost::system::error_code ignored;
  std::ignore = stream_.next_layer().close(ignored);
  resolver_.cancel();
  pause_.cancel();
  owner_->closed(*this, reason);
}

}  // namespace crosscheck::p2p
