#pragma once

#include <chrono>
#include <memory>

#include "core/bytes.h"

namespace crosscheck::p2p {

/// Names one connection. A peer that reconnects gets a new one.
enum class PeerId : uint64_t {};

/// Milliseconds on a clock that never goes back. Policies are told the time; they never read it.
using Time = std::chrono::milliseconds;

/// Most urgent first. Messages keep their order within a channel, and a long one never holds up a more urgent channel.
enum class Channel : uint8_t { consensus, discovery, blocks, transactions, exchange, snapshot, credibility };
inline constexpr size_t channel_count = 7;

constexpr size_t max_message_bytes(Channel channel) {
  constexpr size_t mebibyte = size_t{1} << 20;
  if (channel == Channel::discovery) return 4096;
  if (channel == Channel::consensus || channel == Channel::blocks || channel == Channel::snapshot) return 32 * mebibyte;
  return 4 * mebibyte;
}

/// One buffer serves every peer that a message goes to.
using SharedBytes = std::shared_ptr<const Bytes>;

class Network {
 public:
  virtual ~Network() = default;

  /// Never blocks. The message is dropped if the peer has gone, or has twice the channel's largest message waiting
  /// there already, so whoever needs an answer keeps a timeout.
  virtual void send(PeerId peer, Channel channel, SharedBytes message) = 0;
  /// Only for a peer that broke the protocol or lied: it counts towards a ban, even if the peer has gone already.
  virtual void disconnect(PeerId peer, std::string reason) = 0;
};

}  // namespace crosscheck::p2p
