#pragma once

#include "core/bytes.h"
#include "core/error.h"

namespace crosscheck::p2p {

/// Of the frames and messages between peers.
inline constexpr uint32_t peer_format_version = 1;
inline constexpr size_t max_greeting_bytes = 1024;

/// The first message each way.
struct Greeting {
  std::string chain_id;
  /// 0 if the sender is not to be listed.
  uint16_t listen_port = 0;
  /// A visit carries only the discovery and credibility channels, and takes no peer's slot.
  bool is_visit = false;

  Bytes encode() const;
  /// Code::not_allowed means a sound greeting from another chain or version.
  static Result<Greeting> decode(ByteView bytes, std::string_view own_chain_id);

  friend bool operator==(const Greeting&, const Greeting&) = default;
};

}  // namespace crosscheck::p2p
