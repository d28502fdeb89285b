#pragma once

#include <array>
#include <deque>
#include <vector>

#include "core/error.h"
#include "p2p/network.h"

/// How the channels share one stream. A message travels in frames of one channel byte, one byte that is 1 on the
/// message's last frame, two bytes of length and that many bytes.
namespace crosscheck::p2p {

inline constexpr size_t frame_header_bytes = 4;
inline constexpr size_t max_frame_payload_bytes = size_t{16} * 1024;

/// What a queued message costs beside its bytes, so that empty ones are bounded too.
inline constexpr size_t message_overhead_bytes = 256;

/// Adds nothing to any message.
inline constexpr ByteView keepalive_frame{"\0\0\0\0", frame_header_bytes};

class Outbox {
 public:
  /// False if the message is too long or its channel is full.
  bool push(Channel channel, SharedBytes message);
  /// Appends frames, most urgent channel first, until `out` has `enough_bytes` or none are left.
  void drain(Bytes& out, size_t enough_bytes);

 private:
  struct Queue {
    std::deque<SharedBytes> messages;
    size_t cost_bytes = 0;
    /// Of the first message.
    size_t sent_bytes = 0;
  };

  std::array<Queue, channel_count> queues_;
};

class Inbox {
 public:
  struct Message {
    Channel channel;
    Bytes bytes;
  };

  /// Takes the next bytes of the stream and gives the messages that they complete. An error ends the stream.
  Result<std::vector<Message>> feed(ByteView bytes);
  /// From now on only the channels of a visit may carry anything.
  void confine_to_visit() { is_visit_ = true; }

 private:
  bool is_visit_ = false;
  Bytes unread_;
  std::array<Bytes, channel_count> partial_;
};

}  // namespace crosscheck::p2p
