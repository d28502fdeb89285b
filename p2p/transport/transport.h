#pragma once

#include <filesystem>

#include "p2p/links.h"
#include "p2p/transport/identity.h"

namespace crosscheck::p2p {

class Overlay;

struct TransportSettings {
  std::string chain_id;
  NodeSecret secret;
  std::string listen_host;
  /// 0 takes any free port.
  uint16_t listen_port = 0;
  /// Where others reach it, or 0 for the port that it listens on.
  uint16_t public_port = 0;
  /// Empty to store none.
  std::filesystem::path address_book_file;
  OverlaySettings overlay;
};

/// An Overlay on real sockets with mutual TLS 1.3, and a thread of its own. Safe on any thread.
class Transport : public Network {
 public:
  using OverlayTask = std::function<void(Overlay&, Time now)>;

  /// Binds the port. Nothing is accepted or dialled before start().
  static Result<std::unique_ptr<Transport>> listen(TransportSettings settings);

  virtual void start(TransportListener& listener) = 0;
  /// The listener hears nothing once this returns, and what is sent goes nowhere. The destructor calls it.
  virtual void stop() = 0;
  virtual uint16_t port() const = 0;

  /// Runs the task on the transport's thread, if it is or gets started and is not stopped first.
  virtual void with_overlay(OverlayTask task) = 0;
};

}  // namespace crosscheck::p2p
