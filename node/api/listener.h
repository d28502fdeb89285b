#pragma once

#include "node/api/call.h"
#include "node/config.h"

namespace crosscheck::node {

/// A listening socket, with a thread that accepts its connections.
class Listener {
 public:
  /// Owns the descriptor, which does not block.
  using Take = std::function<void(int descriptor, const Caller&)>;

  /// `setting` is the key of config.toml that an error names.
  static Result<std::unique_ptr<Listener>> open(const Endpoint& address, std::string_view setting);

  /// Waits for a Take that is running.
  virtual ~Listener() = default;

  /// With the port that was bound.
  virtual Endpoint address() const = 0;
  virtual void start(Take take) = 0;
};

}  // namespace crosscheck::node
